"""Rails routes that take some working out."""

from featledger.curate.source import Sources
from featledger.extract.codebase import Codebase
from featledger.extract.frameworks.rails import routes as rails
from featledger.model.config import Config
from featledger.snapshot import Project

FILES = {
    "config/routes.rb": """Rails.application.routes.draw do
        concern(:noted) { |options| resources :notes, {only: :create}.merge(options) }
        concerns :noted
        mount ActionCable.server => "/cable"
        scope(Settings.prefix) { resources :notes }
        devise_for :readers
    end""",
    "app/controllers/notes_controller.rb": """class NotesController < ApplicationController
        def index; end
        def create; end
    end""",
    "app/models/reader.rb": "class Reader < ApplicationRecord\n  devise :invitable\nend",
}


def test_merged_options_built_mounts_invitations_and_unknown_scopes(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    codebase = Codebase(Sources(Project(tmp_path, (tmp_path / "features.json",), None, True), Config()))
    assert {f"{route.method} {route.path}" for route in rails.find(codebase)} == {
        "POST /notes",
        "ANY /cable",
        "GET /readers/invitation/new",
        "GET /readers/invitation/accept",
        *(f"{method} /readers/invitation" for method in ("POST", "PATCH", "PUT")),
    }
    assert codebase.unparsed == {"config/routes.rb": "routes whose full path cannot be worked out, at line 5"}
