"""Rails, plain SQL, services, TODO comments, and which files count."""

from textwrap import dedent

import pytest

from codebases import written
from featledger.extract.frameworks import sql
from featledger.extract.frameworks.rails import models as rails_models
from featledger.extract.frameworks.rails import routes as rails
from featledger.extract.passes import services, todos


@pytest.fixture
def app(tmp_path):
    return lambda files: written(tmp_path, {name: dedent(text).lstrip("\n") for name, text in files.items()})


def controller(name, *actions):
    return (
        f"class {name}Controller < ApplicationController\n{''.join(f'def {a}; end;' for a in actions)}\nend"
    )


LIBRARY = {
    "config/routes.rb": """
        Rails.application.routes.draw do
          # resources :shelves
          root "books#index"
          concern(:noted) { resources :notes, only: %i[create destroy], shallow: true }
          concern(:endless) { concerns :endless }
          resources :books, param: :isbn, concerns: [:noted, :endless] do
            post :lend, on: :member
            collection { get "due-soon" }
            resource :cover, except: :show
          end
          scope "(:locale)" do
            match "about" => "pages#about", via: [:get, :post]
          end
          scope Settings.prefix do
            get "hidden", to: "pages#about"
          end
          get "/#{secret}", to: "pages#about"
          get "old", to: redirect("/books")
          devise_for :readers, path: "auth", skip: :registrations, path_names: { sign_in: "login" }
          authenticate :reader, ->(reader) { reader.staff? } do
            draw :admin
            mount Jobs::Web => "/jobs"
          end
          mount Kiosk::Engine, at: "/kiosk"
        end
    """,
    "config/routes/admin.rb": "namespace(:admin) { resources :categories, path: 'kinds' }\ndraw :admin",
    "kiosk/config/routes.rb": "Kiosk::Engine.routes.draw { resources :scans }",
    "kiosk/app/controllers/kiosk/scans_controller.rb": controller("Kiosk::Scans", "create"),
    "app/controllers/application_controller.rb": """
        class ApplicationController < ActionController::Base
          include Sessions
        end
    """,
    "app/controllers/concerns/sessions.rb": """
        module Sessions
          included { before_action :require_authentication }
        end
    """,
    "app/controllers/books_controller.rb": """
        class BooksController < ApplicationController
          allow_unauthenticated_access only: :index
          before_action :load_book, only: :lend
          def index; end
          # POST /books/1/lend
          # Lends a book. It is due in a month.
          def lend = Lending.call(@book)
          def due_soon; end
          private
          def destroy; end
          def load_book = Book.find(1)
        end
    """,
    "app/views/books/show.html.erb": "<h1></h1>",
    "app/controllers/notes_controller.rb": controller("Notes", "index", "create", "destroy"),
    "app/controllers/covers_controller.rb": controller("Covers", "show", "update"),
    "app/controllers/pages_controller.rb": controller("Pages", "about"),
    "app/controllers/admin/categories_controller.rb": controller("Admin::Categories", "edit"),
    "app/models/reader.rb": """
        class Reader < ApplicationRecord
          # devise :confirmable
          devise :database_authenticatable, :registerable
        end
    """,
}


def test_rails_routes_have_full_paths_and_an_action(app):
    assert sorted(f"{route.path} {route.method} {route.handler}" for route in rails.find(app(LIBRARY))) == [
        "(/:locale)/about GET pages#about",
        "(/:locale)/about POST pages#about",
        "/ GET books#index",
        "/admin/kinds/:id/edit GET admin/categories#edit",
        "/auth/login GET devise/sessions#new",
        "/auth/login POST devise/sessions#create",
        "/auth/sign_out DELETE devise/sessions#destroy",
        "/books GET books#index",
        "/books/:book_isbn/cover PATCH covers#update",
        "/books/:book_isbn/cover PUT covers#update",
        "/books/:book_isbn/notes POST notes#create",
        "/books/:isbn GET books#show",
        "/books/:isbn/lend POST books#lend",
        "/books/due-soon GET books#due_soon",
        "/jobs ANY Jobs::Web",
        "/kiosk/scans POST kiosk/scans#create",
        "/notes/:id DELETE notes#destroy",
        "/old GET redirect",
    ]


def test_a_rails_route_points_at_its_action_and_knows_its_guards(app):
    routes = {route.handler: route for route in rails.find(app(LIBRARY))}
    lend = routes["books#lend"]
    assert (lend.file, lend.line, lend.doc) == ("app/controllers/books_controller.rb", 7, "Lends a book.")
    assert lend.guards == ("require_authentication", "load_book")
    assert {"Lending", "Book"} <= set(lend.uses)
    assert routes["books#index"].guards == ()
    assert routes["admin/categories#edit"].guards[:3] == ("authenticate_reader!", "staff?", "admin")


def test_rails_models_and_the_tables_without_one(app):
    files = {
        "app/models/person.rb": "class Person < ApplicationRecord; end\nclass Author < Person; end",
        "app/models/old.rb": """
            class Old < ActiveRecord::Base
              self.abstract_class = true
            end
            class Card < Old
              self.table_name = "tbl_card"
            end
            class Search; end
        """,
        "app/models/git_hub_key.rb": "class GitHubKey < ApplicationRecord; end",
        "db/schema.rb": """
            # This file is auto-generated from the database.
            create_table "github_keys"
            create_table "people"
            create_virtual_table "texts", "fts5", ["body"]
        """,
    }
    assert {model.name: model.table for model in rails_models.find(app(files))} == {
        "Person": "people",
        "Card": "tbl_card",
        "GitHubKey": "github_keys",
        "texts": "texts",
    }


def test_rails_migrations_stand_in_for_a_missing_schema(app):
    files = {
        "db/migrate/1_a.rb": "def up; create_table :a; create_table :b; end\ndef down; drop_table :a; end",
        "db/migrate/2_b.rb": "def change; rename_table :b, :c; create_join_table :c, :a; end",
    }
    assert [model.table for model in rails_models.find(app(files))] == ["a", "c", "a_c"]


def test_sql_migrations_apply_in_order(app):
    files = {
        "migrations/V2__start.sql": """
            -- create table commented (id int);
            CREATE TABLE IF NOT EXISTS public."Books" (note text default 'drop table Books');
            create table loans (id int); create table a (id int); create table b (id int);
            create temporary table scratch (id int);
        """,
        "migrations/V10__tidy.sql": """
            DROP TABLE a, b;
            ALTER TABLE loans RENAME TO lendings;
            ALTER TABLE lendings RENAME id TO number;
            -- +goose Down
            DROP TABLE lendings;
        """,
        "migrations/V11__x.down.sql": 'DROP TABLE "Books";',
        "scripts/reset.sql": "DROP TABLE lendings;",
        "store.py": '''
            """CREATE TABLE example (id int)"""
            db.execute("""
                CREATE TABLE fines (id int)""")
            db.execute(f"CREATE TABLE log_{year} (id int)")
        ''',
    }
    assert sorted((model.table, model.file, model.line) for model in sql.find(app(files))) == [
        ("Books", "migrations/V2__start.sql", 2),
        ("fines", "store.py", 3),
        ("lendings", "migrations/V10__tidy.sql", 2),
    ]


def test_services_are_the_public_functions_of_service_modules(app):
    files = {
        "app/crud.py": '''
            def lend(book):
                """Lend a book. Or not."""
                return Loan(book)
            def _helper(): ...
            class Fines:
                @property
                def rate(self): ...
                async def waive(self): ...
        ''',
        "src/books.service.ts": """
            export class Books {
              constructor() {}
              /** Finds a book. */
              @Cached()
              find() {}
              private sort() {}
            }
            export const renew = async () => {};
            export const LIMIT = 3;
            function hidden() {}
        """,
        "src/services/mail.js": "const send = () => {};\nfunction inner() {}\nmodule.exports = { send };",
        "app/services/remind.rb": """
            # Reminds a reader.
            class Remind
              def initialize; end
              def call; end
              private
              def text; end
            end
        """,
        "services/shop/package.json": "{}",
        "services/shop/main.js": "export function start() {}",
    }
    found = {service.name: service for service in services.find(app(files))}
    assert {name: service.doc for name, service in found.items()} == {
        "lend": "Lend a book.",
        "Fines.waive": "",
        "Books.find": "Finds a book.",
        "renew": "",
        "send": "",
        "Remind.call": "Reminds a reader.",
    }
    assert "Loan" in found["lend"].uses


def test_todos_come_from_comments_and_open_imported_issues(app):
    files = {
        "a.py": 'x = "# TODO: a string"\n# TODO(me): renew\n# by mail\n# x = 1\n# the TODO list\n',
        "b.java": 'String s = "// TODO no";\r\n/* Sums.\r\n * FIXME rounds down */\r\n',
        "c.yml": "state: TODO\nport: 1 # todo: close it\n",
        "vendor/d.js": "// TODO: theirs",
        "public/js/dates.js": "//! dates.js\n// TODO: theirs",
        "BACKLOG.md": "- [ ] Slow C:\\\\\\*search (GitHub #4)\n- [x] Done (GitHub #5)\n- [ ] An idea\n",
    }
    assert [(todo.file, todo.line, todo.marker, todo.text) for todo in todos.find(app(files))] == [
        ("a.py", 2, "TODO", "renew by mail"),
        ("b.java", 3, "FIXME", "rounds down"),
        ("c.yml", 2, "TODO", "close it"),
        ("BACKLOG.md", 1, "ISSUE", "Slow C:\\*search"),
    ]


def test_generated_files_are_skipped_and_broken_ones_reported(app):
    codebase = app(
        {
            "made.ts": "// This file is auto-generated by a tool\nexport const a = 1;",
            "broken.py": "x = 1\nclass = = 2\n",
            "huge.js": "a;" * 600_000,
            "page.tsx": "const a = <p>Terms & conditions</p>;",
        }
    )
    assert [source.name for source in codebase.parsed(".ts", ".py", ".js", ".tsx")] == ["page.tsx"]
    assert codebase.unparsed == {
        "broken.py": "syntax error at line 2",
        "huge.js": "larger than 1,000,000 bytes",
    }
