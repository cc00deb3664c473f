"""Rails routes that take some working out."""

from codebases import written
from featledger.extract.frameworks.rails import routes as rails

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
    codebase = written(tmp_path, FILES)
    assert {f"{route.method} {route.path}" for route in rails.find(codebase)} == {
        "POST /notes",
        "ANY /cable",
        "GET /readers/invitation/new",
        "GET /readers/invitation/accept",
        *(f"{method} /readers/invitation" for method in ("POST", "PATCH", "PUT")),
    }
    assert codebase.unparsed == {"config/routes.rb": "routes whose full path cannot be worked out, at line 5"}
