"""Python routes whose path comes from a helper or a setting, and those whose path cannot be known."""

import pytest

from codebases import Texts, routes
from featledger.extract.codebase import Codebase
from featledger.extract.frameworks import fastapi, flask
from featledger.extract.frameworks.django import urls as django


def test_a_helper_adds_a_route_for_each_of_its_callers():
    files = {
        "tools.py": """
            def page(where, paths, view, *args, **options):
                for path in paths:
                    where.add_url_rule(path, *args, view_func=view, **options)
        """,
        "config.py": 'class Defaults:\n    ZOO_PREFIX = "/zoo"',
        "app.py": """
            from flask import Blueprint, Flask
            from tools import page
            app = Flask(__name__)
            zoo = Blueprint("zoo", __name__)
            class Pen(MethodView):
                def get(self): ...
            def feed(): ...
            page(zoo, ["/pens", "/pens/<name>"], view=Pen.as_view("pen"))
            page(app, paths=["/feed"], view=feed, methods=["POST"])
            app.register_blueprint(zoo, url_prefix=app.config["ZOO_PREFIX"])
        """,
    }
    assert set(routes(flask, files)) == {"GET /zoo/pens", "GET /zoo/pens/<name>", "POST /feed"}


def test_an_optional_base_path_is_empty_and_a_helper_mounts_where_it_is_told():
    app = """
        from fastapi import APIRouter, FastAPI
        def base():
            given = os.getenv("BASE")
            if not given:
                return ""
            return "/" + given
        def attach(host, router, version="v1"):
            host.include_router(router, prefix=f"/{version}")
        app = FastAPI()
        api = FastAPI()
        keys = APIRouter()
        attach(api, keys)
        attach(api, keys, version="v2")
        app.mount(base() + "/api/".rstrip("/"), api)
        @keys.get("/keys")
        def listing(): ...
    """
    assert set(routes(fastapi, {"app.py": app})) == {"GET /api/v1/keys", "GET /api/v2/keys"}


def test_django_settings_within_a_path_and_nested_routers():
    urls = """
        from django.conf import settings
        class Rows(viewsets.ViewSet):
            lookup_field = "code"
            def list(self, request): ...
        top = SimpleRouter()
        top.register("halls", Rows)
        below = NestedSimpleRouter(top, "halls", lookup="hall")
        below.register("seats", Rows)
        urlpatterns = [path(f"{settings.API}/", include(top.urls + below.urls))]
    """
    files = {"urls.py": urls, "settings.py": 'ROOT_URLCONF = "urls"\nAPI = "v3"'}
    assert set(routes(django, files)) == {"GET /v3/halls/", "GET /v3/halls/<hall_code>/seats/"}


MOUNTED_TWICE = """
    from fastapi import APIRouter, FastAPI
    app = FastAPI()
    keys = APIRouter()
    @keys.get("/keys")
    def listing(): ...
    @app.get("/up")
    def up(): ...
    app.include_router(keys, prefix="/known")
    app.include_router(keys, prefix=from_the_database())
"""
CONFIGURED_TWO_WAYS = """
    from flask import Blueprint, Flask
    app = Flask(__name__)
    keys = Blueprint("keys", __name__)
    @keys.route("/keys")
    def listing(): ...
    class Home:
        KEYS = "/home"
    class Work:
        KEYS = "/work"
    app.register_blueprint(keys, url_prefix=app.config["KEYS"])
"""
COMPUTED = """
    urlpatterns = [
        path("up/", up),

        path(from_the_database(), include("keys.urls")),
    ]
"""


@pytest.mark.parametrize(
    ("rules", "code", "paths"),
    [
        (fastapi, MOUNTED_TWICE, {"/known/keys", "/up"}),
        (flask, CONFIGURED_TWO_WAYS, set()),
        (django, COMPUTED, {"/up/"}),
    ],
    ids=["fastapi", "flask", "django"],
)
def test_a_prefix_that_cannot_be_known_is_reported(rules, code, paths):
    codebase = Codebase(Texts({"app.py": code}))
    assert {route.path for route in rules.find(codebase)} == paths
    assert codebase.unparsed == {"app.py": "routes whose full path cannot be worked out, at line 4"}


def test_the_routers_of_fastapi_users_are_known_and_another_library_is_reported():
    app = """
        from fastapi import FastAPI
        app = FastAPI()
        app.include_router(accounts.get_auth_router(cookie), prefix="/session")
        app.include_router(make_crud(Note))
    """
    codebase = Codebase(Texts({"app.py": app}))
    assert {(route.method, route.path, *route.guards) for route in fastapi.find(codebase)} == {
        ("POST", "/session/login"),
        ("POST", "/session/logout", "current_user"),
    }
    assert codebase.unparsed["app.py"].endswith("at line 4")


def test_a_table_of_routers_and_settings_chosen_by_a_match():
    app = """
        from fastapi import APIRouter, FastAPI
        class Options:
            root: str = "/api"
        match stage:
            case "live":
                options = Options()
        app = FastAPI()
        cats = APIRouter(prefix=options.root)
        dogs = APIRouter()
        table = {"/c": cats, "/d": dogs}
        for prefix, router in table.items():
            app.include_router(router, prefix=prefix)
        for router, prefix in [(dogs, "/old")]:
            app.include_router(router, prefix=prefix)
        @cats.get("/purr")
        @dogs.get("/bark")
        def noise(): ...
    """
    assert set(routes(fastapi, {"app.py": app})) == {"GET /c/api/purr", "GET /d/bark", "GET /old/bark"}


def test_a_decorator_that_is_handed_the_method_is_a_route_and_its_guard():
    files = {
        "app.py": "from fastapi import FastAPI\napp = FastAPI()",
        "bins.py": 'from app import app\n@staff_only(app.delete, "/bins")\ndef empty(): ...',
    }
    assert routes(fastapi, files)["DELETE /bins"].guards == ("staff_only",)


def test_the_routes_of_one_framework_are_not_reported_by_the_other():
    view = '\n@app.get("/up")\ndef up(): ...'
    files = {
        "a.py": "import flask\napp = flask.Flask()" + view,
        "b.py": "import fastapi\napp = fastapi.FastAPI()" + view,
    }
    codebase = Codebase(Texts(files))
    assert [route.file for rules in (flask, fastapi) for route in rules.find(codebase)] == ["a.py", "b.py"]
    assert not codebase.unparsed
