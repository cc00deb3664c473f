"""Paths that take some working out, and what is said of those that cannot be worked out."""

import pytest

from codebases import written
from featledger.extract.frameworks import express, hono
from featledger.extract.frameworks.nestjs import controllers as nestjs

EXPRESS = "const express = require('express'), app = express(), shelf = express.Router();\n"
HONO = "import { Hono } from 'hono'; const app = new Hono();\n"
NEST = "import { Controller } from '@nestjs/common'; app.enableVersioning();\n"


@pytest.fixture
def read(tmp_path):
    def run(text, others=None):
        codebase = written(tmp_path, {"app.ts": text, **(others or {})})
        found = (route for rules in (express, hono, nestjs) for route in rules.find(codebase))
        return {f"{route.method} {route.path}" for route in found}, codebase.unparsed

    return run


def test_a_setting_has_the_value_of_the_sample_and_never_of_the_real_file(read):
    text = EXPRESS + "const { BASE } = process.env; app.use(`/${BASE}`, shelf); shelf.get('/books', list)"
    assert read(text, {".env": "BASE=secret"})[0] == set()
    assert read(text, {".env.example": "BASE=<yours>"})[0] == set()
    assert read(text, {".env.example": '# BASE=old\r\nBASE="api" # note\r\n'}) == ({"GET /api/books"}, {})


def test_a_table_of_routes_is_read(read):
    text = EXPRESS + "for (const { verb, at } of [{ verb: 'put', at: '/a' }]) app[verb](at, save)"
    assert read(text) == ({"PUT /a"}, {})


def test_a_function_that_mounts_is_read_once_for_each_call(read):
    text = (
        EXPRESS
        + """
        const desk = express.Router(); shelf.get('/books', list); desk.get('/loans', list);
        const ping = base => app.get(`${base}/ping`, pong), bases = new Set(['/api']);
        bases.add('/v2'); bases.forEach(ping);
        function mount(at, router) { app.use(at, router) }
        mount('/a', shelf); mount('/b', desk);
    """
    )
    assert read(text) == ({"GET /api/ping", "GET /v2/ping", "GET /a/books", "GET /b/loans"}, {})


def test_a_prefix_is_followed_through_a_global_and_a_constructor(read):
    text = (
        EXPRESS
        + """
        class Site { constructor(base) { global.base = base } }
        app.use(global.base, shelf); shelf.get('/books', list); module.exports = Site;
    """
    )
    start = "const site = require('./app'); new site(process.env.BASE ?? '/library');"
    assert read(text, {"start.js": start}) == ({"GET /library/books"}, {})
    assert read(text, {"start.js": f"{start} new site(where())"})[0] == set()


def test_the_paths_of_a_factorys_routers_are_not_mixed(read):
    text = (
        EXPRESS
        + """
        function make(name) { const router = express.Router(); router.get(name, list); return router }
        app.use('/a', make('/x')); app.use('/b', make('/y'));
    """
    )
    assert not read(text)[0] & {"GET /a/y", "GET /b/x"}


def test_an_app_is_followed_through_express_ws(read):
    text = """
        const express = require('express'), { app } = require('express-ws')(express());
        app.get('/books', list); app.ws('/live', listen);
    """
    assert read(text) == ({"GET /books", "GET /live"}, {})


def test_a_hono_verb_without_a_path_takes_the_last_one_named(read):
    text = (
        HONO
        + """
        const tag = new Hono().basePath('/:tag'); tag.get(show);
        app.get(home); app.get('/a', a).get('/b', b); app.post(save); app.route('/tags', tag);
    """
    )
    assert read(text) == ({"GET /", "GET /a", "GET /b", "POST /b", "GET /tags/:tag"}, {})


@pytest.mark.parametrize(
    "text",
    [
        EXPRESS + "shelf.get('/never-mounted', list)",
        EXPRESS + "app.use(process.env.BASE, shelf); shelf.get('/books', list)",
        EXPRESS + "const base = v => `/v${v}`; app.use(base(2), shelf); shelf.get('/books', list)",
        EXPRESS + "function add(at) { app.get(at, list); add(at) }",
        EXPRESS + "app.get(/books?/, list)",
        EXPRESS + "app.route(where()).get(list)",
        EXPRESS + "app[verb()]('/books', list)",
        EXPRESS + "module.exports = router => router.get('/books', list)",
        EXPRESS + "registry.lookup().get('/books', (req, res) => res.end())",
        EXPRESS + "site.router.get('/books', list)",
        EXPRESS + "app.use(config.apiPrefix, shelf); shelf.get('/books', list)",
        EXPRESS + "app.use(old() ? '/v1' : '/v2', shelf); shelf.get('/books', list)",
        HONO + "app.get(where(), list).post(save)",
        HONO + "app.basePath(where()).get('/books', list)",
        HONO + "app.openapi(described(), list)",
        NEST + "@Controller(where()) class Shelf { @Get() list() {} }",
        NEST + "@Controller() class Shelf { @Get(where()) list() {} }",
        NEST + "@Controller() class Shelf { @Version(latest()) @Get() list() {} }",
    ],
)
def test_a_route_with_no_known_path_is_reported_and_not_offered(read, text):
    assert read(text) == (set(), {"app.ts": "routes whose full path cannot be worked out, at line 2"})


def test_clients_maps_and_settings_are_not_reported(read):
    text = EXPRESS + "app.get(key); (api, cache) => { api.post('/books', {}); cache.get(key, 1) }"
    assert read(text) == (set(), {})


@pytest.mark.parametrize(
    "mounting",
    [
        "app.use(`${process.env.BASE_PATH}/api`, shelf)",
        "app.use(config.get('server.basePath') + '/api', shelf)",
        "app.use((folder() ? `/${folder()}` : '') + '/api', shelf)",
        "app.use((process.env.AT || '/').replace(/\\/+$/, '') + '/api', shelf)",
        "app.use(path.posix.join('/', 'api'), shelf)",
        "const at = name => `/${name}`; app.use(at('api'), shelf)",
        "let late; late = express.Router(); late.use(shelf); app.use('/api', late)",
        "app.use('/api', open() ? shelf : refuse)",
        "for (const [at, each] of Object.entries({ '/api': shelf })) app.use(at, each)",
        "const all = { api: shelf }; Object.keys(all).forEach(key => app.use(`/${key}`, all[key]))",
        "const some = { shelf }, all = { ...some }; app.use('/api', all.shelf)",
        "module.exports = app => app.use('/api', shelf)",
        "app.use('/api', shelf); app.all('/{*rest}', (req, res, next) => next())",
    ],
)
def test_ways_to_mount_a_router(read, mounting):
    assert read(f"{EXPRESS} shelf.get('/books', list); {mounting}") == ({"GET /api/books"}, {})


SHELF = "const router = require('express').Router(); router.get('/books', list); module.exports = router;"


def test_a_mount_that_cannot_be_followed_takes_the_one_router_of_the_file_it_names(read):
    text = EXPRESS + "const Shelf = require('./shelf'); app.use('/api', container.get(Shelf).build())"
    assert read(text, {"shelf.js": SHELF}) == ({"GET /api/books"}, {})
    routes, unparsed = read(text, {"shelf.js": SHELF + "require('express').Router().get('/loans', list)"})
    assert (routes, list(unparsed)) == (set(), ["shelf.js"])


@pytest.mark.parametrize(
    ("at", "expected"),
    [
        ("'/api'", {"GET /api/books"}),
        ("`/${file.replace('.js', '')}`", {"GET /shelf/books"}),
        ("at(file)", set()),
    ],
)
def test_a_folder_of_routers_is_read(read, at, expected):
    text = (
        EXPRESS
        + f"""
        const folder = path.join(__dirname, 'routes');
        fs.readdirSync(folder).forEach(file => app.use({at}, require(path.join(folder, file))));
    """
    )
    routes, unparsed = read(text, {"routes/shelf.js": SHELF})
    assert (routes, bool(unparsed)) == (expected, not expected)
