"""The ways in which Python apps wire up routes, and that a route which cannot be placed is reported."""

import pytest

from codebases import Texts, routes
from featledger.extract.codebase import Codebase
from featledger.extract.frameworks import fastapi, flask
from featledger.extract.frameworks.django import urls as django


def reported(rules, files):
    list(rules.find(codebase := Codebase(Texts(files))))
    return set(codebase.unparsed)


@pytest.mark.parametrize(
    "prefix",
    [
        '"/%s" % VERSION',
        '"/{}".format(VERSION)',
        'os.getenv("BASE") or "/v1"',
        '"/v1" if VERSION else ""',
        'getattr(Config, "missing", "/v1")',
        'env.str("BASE", default="/v1")',
        'BASES["api"]',
        "Config.base.value",
        "config.base",
    ],
)
def test_a_prefix_is_worked_out(prefix):
    app = f"""
        from fastapi import APIRouter
        VERSION = "v1"
        BASES = {{"api": "/v1"}}
        class Config:
            base = "/v1"
        router = APIRouter()
        @router.get("/carts")
        def carts(): ...
        def build(config: Config):
            application = made_elsewhere()
            application.include_router(router, prefix={prefix})
    """
    assert set(routes(fastapi, {"app.py": app})) == {"GET /v1/carts"}


def test_routers_kept_by_objects_and_gathered_at_run_time():
    app = """
        from fastapi import APIRouter, FastAPI
        class Carts:
            def __init__(self):
                self.router = APIRouter(prefix="/carts")
                self.router.add_api_route("/", self.show)
                self.router.post("/pay")(self.pay)
            def show(self): ...
            def pay(self): ...
        app = FastAPI()
        for module in discover():
            app.include_router(getattr(module, "router"), prefix="/api")
    """
    assert set(routes(fastapi, {"app.py": app})) == {"GET /api/carts/", "POST /api/carts/pay"}


GUARD = """
def protect(view):
    @wraps(view)
    def inner(*args):
        return view(*args)
    return inner
"""


def test_a_wrapped_flask_view_keeps_the_methods_that_it_does_not_refuse():
    app = """
        from flask import Flask
        from guard import protect
        class Cart(MethodView):
            def get(self):
                raise MethodNotAllowed()
            def post(self): ...
        app = Flask(__name__)
        app.add_url_rule("/cart", view_func=protect(Cart.as_view("cart")))
    """
    assert set(routes(flask, {"app.py": app, "guard.py": GUARD})) == {"POST /cart"}


def test_django_patterns_from_a_function_with_a_wrapped_view():
    urls = """
        from django.urls import path
        from guard import protect
        class Home(TemplateView): ...
        def pages():
            return [path("home/", protect(Home.as_view()))]
        urlpatterns = pages() if ENABLED else []
    """
    files = {"urls.py": urls, "guard.py": GUARD}
    assert {key: (one.handler, one.guards) for key, one in routes(django, files).items()} == {
        "GET /home/": ("Home", ("protect",))
    }
    assert not reported(django, files)


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        (fastapi, "import fastapi\n@unknown.get('')\ndef view(): ..."),
        (fastapi, "import fastapi\nfastapi.FastAPI().add_api_route('/a', unknown)"),
        (flask, "import flask\n@unknown.route('a')\ndef view(): ..."),
        (flask, "import flask\nflask.Flask('a').add_url_rule('/a', view_func=unknown)"),
        (django, "from django.urls import path\nurlpatterns = gather([path('a/', view)])"),
        (django, "from django.urls import path\nurlpatterns = [path('a/', api.urls)]"),
        (django, "router = DefaultRouter()\nrouter.register('a', Unknown)\nurlpatterns = router.urls"),
    ],
)
def test_a_route_that_cannot_be_placed_is_reported(rules, code):
    assert not routes(rules, {"app.py": code})
    assert reported(rules, {"app.py": code}) == {"app.py"}
