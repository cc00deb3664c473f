"""Small apps in each JavaScript framework, and exactly what is found in them."""

import pytest

from codebases import written
from featledger.extract.frameworks import commander, express, hono, yargs
from featledger.extract.frameworks.nestjs import controllers as nestjs


@pytest.fixture
def app(tmp_path):
    return lambda files: written(tmp_path, files)


def routes(rules, codebase):
    return {f"{route.method} {route.path}": route for route in rules.find(codebase)}


def commands(rules, codebase):
    return {command.words: command.doc for command in rules.find(codebase)}


def test_express_follows_mounts_across_commonjs_files(app):
    files = {
        "app.js": """
            const express = require('express'), { signedIn, allow } = require('./guards');
            const app = express();
            app.use(express.json());
            app.get('view engine');
            // app.get('/old', old);
            require('./legacy')(app);
            [{ at: '/books', router: require('./books') }]
              .forEach(({ at, router }) => app.use(`/v1${at}`, router));
            app.use(process.env.SECRET, require('./hidden'));
            app.use('/staff', signedIn);
            app.get(['/staff/rota', '/about'], (req, res) => res.send(cache.get('/x', 1)));
            axios.get('/remote', {});
        """,
        "guards.js": "exports.signedIn = () => {}; exports.allow = role => () => {};",
        "legacy.js": "module.exports = function (app) { app.all('/ping', pong) }",
        "hidden.js": "const r = module.exports = require('express').Router(); r.get('/key', key);",
        "client.js": "module.exports = api => api.post('/books', {})",
        "books/index.js": """
            const router = require('express').Router(), shelf = require('./shelf');
            router.route('/:id')
              .get(shelf.show)
              .delete(allow('admin'), wrap(shelf.remove));
            module.exports = router;
        """,
        "books/shelf.js": """
            /** Take a book off the shelf. For good.
             * @param req */
            const remove = async req => Book.destroy(req.params.id);
            module.exports = { remove, show() {} };
        """,
    }
    found = routes(express, app(files))
    assert {name: route.guards for name, route in found.items()} == {
        "ANY /ping": (),
        "GET /about": (),
        "GET /staff/rota": ("signedIn",),
        "GET /v1/books/:id": (),
        "DELETE /v1/books/:id": ("allow(admin)",),
    }
    remove = found["DELETE /v1/books/:id"]
    assert (remove.file, remove.line, remove.handler) == ("books/index.js", 5, "remove")
    assert remove.doc == "Take a book off the shelf."
    assert {"Book", "destroy"} <= set(remove.uses)


def test_express_follows_aliases_barrels_and_classes(app):
    files = {
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"],}} /* note */}',
        "src/paths.ts": "export enum Paths { Api = '/api' }",
        "src/all.ts": "export * from './paths.js'; export { default as loans } from './loans'",
        "src/loans.ts": "import { Router } from 'express'; export default Router().post('/loans', lend)",
        "src/fines.ts": """
            import { Router } from 'express';
            export class Fines {
              path = '/fines'; router = Router();
              constructor() { this.router.get(`${this.path}/:id(\\\\d+)`, this.show.bind(this)) }
              show() {}
            }
        """,
        "src/main.ts": """
            import express from 'express';
            import { loans, Paths } from '@/all';
            export default ({ app }: { app: express.Application }, parts) => {
              app.use(Paths.Api, loans);
              parts.forEach(part => app.use('/', part.router));
            }
        """,
    }
    found = routes(express, app(files))
    assert {name: route.handler for name, route in found.items()} == {
        "POST /api/loans": "lend",
        r"GET /fines/:id(\d+)": "show",
    }


def test_cycles_of_imports_mounts_and_factories_end(app):
    barrel = "".join(f"export * from './b{n}';" for n in range(12))
    files = {f"b{n}.js": barrel for n in range(12)} | {
        "app.js": """
            import express from 'express'; import { lost } from './b0';
            const app = express(), a = express.Router(), b = express.Router();
            const x = y.use(z), y = x.use(z), path = path + '/', make = () => make();
            app.use('/a', a); a.use('/b', b); b.use('/a', a); app.use('/lost', lost, make());
            a.get('/one', one); a.get(path, two); x.get('/three', three);
        """
    }
    assert set(routes(express, app(files))) == {"GET /a/one"}


def test_hono_reads_chains_factories_and_described_routes(app):
    files = {
        "make.ts": """
            import { OpenAPIHono } from '@hono/zod-openapi';
            export const make = () => new OpenAPIHono();
        """,
        "tags.ts": """
            import { make } from './make';
            const list = createRoute({ method: 'get', path: '/{id}', summary: 'Show a tag',
              middleware: [member] });
            export const tags = make().openapi(list, show), notes = make().on(['PUT', 'POST'], '/', save);
        """,
        "index.ts": """
            import { Hono } from 'hono'; import { jwt } from 'hono/jwt';
            import { tags, notes } from './tags';
            const app = new Hono<Env>().basePath('/api');
            app.get('/seat', c => c.get('user')).post(c => c.text('ok'));
            app.use('/notes/*', jwt({ secret }));
            app.route('/tags', tags).route('/notes', notes);
        """,
    }
    found = routes(hono, app(files))
    assert {name: route.guards for name, route in found.items()} == {
        "GET /api/seat": (),
        "POST /api/seat": (),
        "GET /api/tags/{id}": ("member",),
        "PUT /api/notes": ("jwt",),
        "POST /api/notes": ("jwt",),
    }
    assert found["GET /api/tags/{id}"].doc == "Show a tag"


def test_hono_offers_no_app_whose_place_is_unknown(app):
    files = {
        "tags.ts": "import { Hono } from 'hono'; export default new Hono().get('/all', list)",
        "index.ts": "import { Hono } from 'hono'; new Hono().get('/up', up).route('/tags', load('tags'))",
    }
    assert set(routes(hono, app(files))) == {"GET /up"}


NEST = {
    "app.module.ts": """
        import { ShelfController } from './shelf';
        @Module({ controllers: [ShelfController] }) export class StockModule {}
        @Module({
          imports: [RouterModule.register([{ path: 'stock', module: StockModule }])],
          providers: [{ provide: APP_GUARD, useClass: JwtGuard }],
        }) export class AppModule {}
    """,
    "shelf.ts": """
        import { Controller, Get } from '@nestjs/common';
        class Listing { @Get() list() {} }
        @Controller({ path: 'shelves', version: '2' })
        export class ShelfController extends Listing {
          /** Clear a shelf. */
          @Delete(':id') @UseGuards(OwnerGuard) @Roles('admin') @HttpCode(204)
          clear() { return this.shelves.empty() }
          // @Post()
          helper() {}
        }
        @Controller() export class Health { @Public() @Version(VERSION_NEUTRAL) @Get('up') up() {} }
    """,
}


def test_nestjs_joins_prefix_version_module_and_controller(app):
    start = {
        "app.config.ts": "export default () => ({ prefix: process.env.PREFIX || 'api' })",
        "main.ts": """
            app.setGlobalPrefix(config.get('app.prefix'), { exclude: ['up'] });
            app.enableVersioning({ type: VersioningType.URI, defaultVersion: '1' });
        """,
    }
    found = routes(nestjs, app(NEST | start))
    assert {name: route.guards for name, route in found.items()} == {
        "GET /up": (),
        "GET /api/v2/stock/shelves": ("JwtGuard",),
        "DELETE /api/v2/stock/shelves/:id": ("JwtGuard", "OwnerGuard", "Roles(admin)"),
    }
    clear = found["DELETE /api/v2/stock/shelves/:id"]
    assert (clear.handler, clear.doc, clear.uses) == ("clear", "Clear a shelf.", ("shelves", "empty"))


def test_nestjs_says_when_the_prefix_cannot_be_known(app):
    codebase = app(NEST | {"main.ts": "app.setGlobalPrefix(process.env.PREFIX)"})
    assert routes(nestjs, codebase) == {}
    assert "prefix" in codebase.unparsed["main.ts"]


def test_commander_nests_commands(app):
    files = {
        "cli.js": """
            import { Command } from 'commander'; import { fines, addLoans } from './more.js';
            const program = new Command().name('library');
            const db = program.command('db');
            db.command('migrate [to]').description('Bring tables up to date').option('-n').action(migrate);
            program.command('scan <isbn>', 'Scan a book').addCommand(fines());
            addLoans(db);
            redis.command('flush').action(flush);
            program.parse();
        """,
        "more.js": """
            import { Command } from 'commander';
            export function fines() { return new Command('fines').summary('List fines').action(list) }
            export const addLoans = parent => parent.command('loans').action(loans);
            new Command('unused').command('never').action(never);
        """,
    }
    assert commands(commander, app(files)) == {
        "db migrate": "Bring tables up to date",
        "db loans": "",
        "scan": "Scan a book",
        "fines": "List fines",
    }


def test_yargs_reads_arguments_objects_and_folders(app):
    files = {
        "cli.js": """
            require('yargs')
              .command(['lend <book>', 'l'], 'Lend a book', {}, lend)
              .command('$0', 'Help', {}, help)
              .command('db', 'Tables', y =>
                y.command({ command: 'seed', describe: 'Fill them', handler() {} }))
              .commandDir('verbs').argv
        """,
        "verbs/scan.js": "exports.command = 'scan'; exports.desc = 'Scan a book'; exports.handler = () => {}",
    }
    assert commands(yargs, app(files)) == {
        "lend": "Lend a book",
        "db seed": "Fill them",
        "scan": "Scan a book",
    }
