"""Small apps in each Python framework, and exactly what is found in them."""

from codebases import found, routes
from featledger.extract.frameworks import fastapi, flask, python_commands, sqlalchemy
from featledger.extract.frameworks.django import models as django_models
from featledger.extract.frameworks.django import urls as django


def tables(rules, files):
    return {model.name: model.table for model in found(rules, files)}


SHOP = {
    "src/shop/__init__.py": "",
    "src/shop/config.py": """
        class Settings:
            version: str = "v2"
        def load() -> Settings:
            return registry[mode]()
    """,
    "src/shop/main.py": """
        from fastapi import Depends, FastAPI
        from shop import carts
        from .config import load
        def build():
            app = FastAPI()
            prefix = f"/api/{load().version}"
            app.include_router(carts.router, prefix=prefix, dependencies=[Depends(throttle)])
            app.include_router(carts.hidden, prefix=from_the_database())
            app.add_api_route("/ping", carts.ping, methods=["GET", "HEAD"])
            return app
    """,
    "src/shop/carts.py": '''
        from fastapi import APIRouter, Depends
        router = APIRouter(prefix="/carts")
        hidden = APIRouter()
        unmounted = APIRouter()
        Buyer = Annotated[User, Depends(signed_in)]
        @router.post(
            "/{cart_id}/pay",  # the path is on its own line
        )
        async def pay(buyer: Buyer, staff=Depends(Allow([IsClerk]))):
            """Pay for a cart. Then it is emptied."""
            return charge(Cart, "refund")  # not audit()
        # @router.get("/old")
        @hidden.get("/secret")
        @unmounted.get("/dead")
        @cache.get("/key")
        def ping(): ...
    ''',
}


def test_fastapi_paths_are_whole_and_none_is_guessed():
    assert set(routes(fastapi, SHOP)) == {"POST /api/v2/carts/{cart_id}/pay", "GET /ping"}


def test_a_route_tells_its_handler_doc_guards_and_uses():
    pay = routes(fastapi, SHOP)["POST /api/v2/carts/{cart_id}/pay"]
    assert (pay.file, pay.line, pay.handler, pay.doc) == ("src/shop/carts.py", 9, "pay", "Pay for a cart.")
    assert pay.guards == ("throttle", "signed_in", "Allow", "IsClerk")
    assert {"charge", "Cart"} <= set(pay.uses)
    assert not {"refund", "audit", "emptied"} & set(pay.uses)


def test_cycles_of_imports_mounts_and_constants_end():
    files = {
        "a.py": """
            from fastapi import APIRouter, FastAPI
            from b import PREFIX, second
            from b import *
            app = FastAPI()
            first = APIRouter()
            first.include_router(second)
            app.include_router(first, prefix="/one")
            @first.get("/x")
            @first.get(PREFIX)
            @first.get(NOWHERE)
            def x(): ...
        """,
        "b.py": """
            from fastapi import APIRouter
            from a import PREFIX, first
            from a import *
            second = APIRouter()
            second.include_router(first)
        """,
    }
    assert set(routes(fastapi, files)) == {"GET /one/x"}


def test_flask_blueprints_views_and_resources():
    files = {
        "site/__init__.py": """
            from flask import Flask
            def create_app():
                app = Flask(__name__)
                from site.notes import bp as notes, rest
                app.register_blueprint(notes, url_prefix="/notes")
                for one in (rest,):
                    app.register_blueprint(one)
        """,
        "site/notes.py": """
            from flask import Blueprint
            from flask_restful import Api, Resource
            bp = Blueprint("notes", __name__, url_prefix="/replaced")
            rest = Blueprint("rest", __name__, url_prefix="/api")
            @bp.before_request
            def members_only(): ...
            @bp.route("/<int:id>", methods=("GET", "POST"))
            @login_required
            def edit(id):
                return render_template("edit.html")
            class Pin(MethodView):
                decorators = [owner_required]
                def put(self): ...
            bp.add_url_rule("/pin", view_func=Pin.as_view("pin"))
            class Tags(Resource):
                def get(self): ...
            api = Api(rest)
            api.add_resource(Tags, "/tags")
        """,
    }
    assert {name: route.guards for name, route in routes(flask, files).items()} == {
        "GET /notes/<int:id>": ("members_only", "login_required"),
        "POST /notes/<int:id>": ("members_only", "login_required"),
        "PUT /notes/pin": ("members_only", "owner_required"),
        "GET /api/tags": (),
    }


LIBRARY = {
    "conf/settings.py": """
        ROOT_URLCONF = "conf.urls"
        BASE = os.getenv("BASE", "")
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
    """,
    "conf/urls.py": """
        from django.contrib.sitemaps.views import sitemap
        from django.views.generic import TemplateView
        urlpatterns = [path("books/", include("books.urls")), path("sitemap.xml", sitemap)]
        urlpatterns.append(path("about/", TemplateView.as_view(), name="about-us"))
        urlpatterns = [path(settings.BASE, include(urlpatterns))]
    """,
    "unused/urls.py": 'urlpatterns = [path("never/", view)]',
    "books/urls.py": r"""
        from rest_framework import routers
        from . import views
        router = routers.SimpleRouter()
        router.register("loans", views.Loans)
        urlpatterns = [
            re_path(r"^(?P<isbn>(\d|X)+)/return/?$", login_required(views.give_back)),
            path("new/", views.Add.as_view()),
            path("feed/", views.Latest()),
            path("again/", include("books.urls" + unknown)),
        ] + router.urls
    """,
    "books/views.py": """
        from django.contrib.syndication.views import Feed
        from django.views import generic
        from rest_framework import viewsets
        @require_POST
        def give_back(request): ...
        class Add(LoginRequiredMixin, generic.CreateView):
            model = Book
        class Latest(Feed): ...
        class Loans(viewsets.ReadOnlyModelViewSet):
            lookup_field = "code"
            @action(detail=True, methods=["post"], permission_classes=[IsAdminUser])
            def waive(self, request): ...
    """,
    "books/models.py": """
        from django.db import models
        class Dated(models.Model):
            class Meta:
                abstract = True
        class Book(Dated): ...
        class Novel(Book):
            class Meta:
                proxy = True
        class Loan(Dated):
            class Meta:
                db_table = "lending"
        class Shelves(models.Manager): ...
        class Total(models.Aggregate):
            output_field = models.IntegerField()
    """,
}


def test_django_patterns_views_and_routers():
    assert {name: (route.handler, *route.guards) for name, route in routes(django, LIBRARY).items()} == {
        "POST /books/<isbn>/return/": ("give_back", "login_required"),
        "GET /books/new/": ("Add", "LoginRequiredMixin"),
        "POST /books/new/": ("Add", "LoginRequiredMixin"),
        "GET /books/feed/": ("Latest",),
        "GET /books/loans/": ("Loans", "IsAuthenticated"),
        "GET /books/loans/<code>/": ("Loans", "IsAuthenticated"),
        "POST /books/loans/<code>/waive/": ("waive", "IsAuthenticated", "IsAdminUser"),
        "GET /sitemap.xml": ("sitemap",),
        "GET /about/": ("about_us",),
    }


def test_django_models_that_have_a_table():
    assert tables(django_models, LIBRARY) == {"Book": "books_book", "Loan": "lending"}


def test_sqlalchemy_and_sqlmodel_tables():
    models = """
        from flask_sqlalchemy import SQLAlchemy
        db = SQLAlchemy()
        seats = db.Table("seat_map", db.Column("row"))
        class TicketSale(db.Model):
            id = db.Column(primary_key=True)
        class Refund(TicketSale): ...
        class Venue(Base):
            __tablename__ = "venues"
        class ShowBase(SQLModel): ...
        class Show(ShowBase, table=True): ...
    """
    assert tables(sqlalchemy, {"models.py": models}) == {
        "seats": "seat_map",
        "TicketSale": "ticket_sale",
        "Venue": "venues",
        "Show": "show",
    }


def test_tables_named_by_their_base_but_not_those_of_a_migration():
    models = """
        from sqlalchemy import Column
        class Base(DeclarativeBase):
            @declared_attr
            def __tablename__(cls):
                return to_snake_case(cls.__name__)
        class BoxOffice(Base):
            id = Column(primary_key=True)
    """
    revision = 'down_revision = "a1"\nclass Old(Base):\n    __tablename__ = "old"'
    assert tables(sqlalchemy, {"models.py": models, "versions/b2.py": revision}) == {
        "BoxOffice": "box_office"
    }


def test_a_prefix_that_a_deployment_may_change_keeps_its_default():
    urls = 'base = ""\nif mounted:\n    base = elsewhere()\nurlpatterns = [path(f"{base}up/", probe)]'
    assert set(routes(django, {"urls.py": urls})) == {"ANY /up/"}


def test_router_subclasses_and_controllers_bring_their_dependencies():
    app = """
        from fastapi import APIRouter, Depends
        class Backstage(APIRouter):
            def __init__(self):
                super().__init__(dependencies=[Depends(auth.crew)])
        router = Backstage()
        class Signed:
            user: User = Depends(current_user)
        class Desk(Signed):
            @router.get("/lights")
            def lights(self): ...
    """
    assert routes(fastapi, {"app.py": app})["GET /lights"].guards == ("crew", "current_user")


def test_django_brings_its_own_account_pages():
    urls = 'urlpatterns = [path("accounts/", include("django.contrib.auth.urls"))]'
    pages = routes(django, {"urls.py": urls})
    assert pages["POST /accounts/login/"].handler == "LoginView"
    assert "GET /accounts/logout/" not in pages


def test_commands_of_click_typer_argparse_and_django():
    files = {
        "clicked.py": '''
            import click
            @click.group()
            def main(): ...
            @main.group("db")
            def database(): ...
            @database.command()
            def load_all():
                """Load every table."""
            @bot.command()
            def joke(): ...
        ''',
        "typed.py": """
            import typer
            app = typer.Typer()
            users = typer.Typer()
            app.add_typer(users, name="users")
            @users.command("add", help="Add a user.")
            def create(): ...
        """,
        "parsed.py": """
            def main():
                verbs = argparse.ArgumentParser().add_subparsers()
                verb = verbs.add_parser("remote")
                verb.add_subparsers().add_parser("drop", help="Forget a remote.")
                verb = verbs.add_parser("sync")
                verb.set_defaults(run=sync)
            def sync(arguments):
                "Bring it up to date."
        """,
        "app/management/commands/purge.py": "class Command(BaseCommand):\n    help = 'Purge old rows.'",
    }
    assert {command.words: command.doc for command in found(python_commands, files)} == {
        "db load-all": "Load every table.",
        "users add": "Add a user.",
        "remote drop": "Forget a remote.",
        "sync": "Bring it up to date.",
        "purge": "Purge old rows.",
    }
