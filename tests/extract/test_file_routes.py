import pytest

from codebases import written
from featledger.extract.finds import Action, Page, Route
from featledger.extract.frameworks import drizzle, prisma, tanstack, typeorm
from featledger.extract.frameworks.nextjs import routes as nextjs

NEXT = '{"dependencies": {"next": "15"}}'
VIEW = "export default function View() { return <p /> }"


@pytest.fixture
def read(tmp_path):
    return lambda rules, files: list(rules.find(written(tmp_path, files)))


def label(found):
    match found:
        case Route():
            return f"{found.method} {found.path}"
        case Page():
            return found.path
        case Action():
            return f"{found.handler}()"


def guards(finds):
    assert len(set(map(label, finds))) == len(finds)
    return {label(found): found.guards for found in finds}


def tables(finds):
    return {found.name: found.table for found in finds}


def test_next_app_router_in_a_monorepo(read):
    app = {
        "page.tsx": VIEW,
        "card.tsx": VIEW,
        "_drafts/page.tsx": VIEW,
        "@side/page.tsx": VIEW,
        "@side/(.)birds/[id]/page.tsx": VIEW,
        "@side/help/page.tsx": VIEW,
        "birds/[id]/page.tsx": "export { default } from '../../card'",
        "(staff)/layout.tsx": "export default function L() { if (me?.role !== 'admin') redirect('/') }",
        "(staff)/rings/page.tsx": "export default () => <AuthGuard />",
        "(auth)/login/page.tsx": "export default function In() { if (user) redirect('/') }",
        "nest/page.tsx": VIEW,
        "sitemap.ts": "export default function sitemap() {}",
        "feed.xml/route.ts": "export const { GET } = feeds\n// export function POST() {}",
        "api/test/route.ts": "const h = withKey(() => 1)\nexport { h as PUT, h as OPTIONS }",
    }
    files = {f"apps/web/src/app/{name}": text for name, text in app.items()} | {
        "apps/web/package.json": NEXT,
        "apps/web/next.config.js": "const base = '/club'\nmodule.exports = { basePath: base }",
        "apps/web/src/middleware.ts": "const protectedPaths = ['/nest']",
        "apps/other/package.json": '{"dependencies": {"next-themes": "1"}}',
        "apps/other/pages/about.tsx": VIEW,
    }
    assert guards(read(nextjs, files)) == {
        "/club": (),
        "/club/help": (),
        "/club/birds/[id]": (),
        "/club/rings": ("(staff)", "auth check: me.role(admin)", "auth check: AuthGuard"),
        "/club/login": (),
        "/club/nest": ("protectedPaths",),
        "GET /club/sitemap.xml": (),
        "GET /club/feed.xml": (),
        "PUT /club/api/test": ("withKey",),
    }


def test_next_pages_router(read):
    files = {
        "package.json": NEXT,
        "pages/_app.tsx": VIEW,
        "pages/index.tsx": VIEW,
        "pages/helpers.ts": "export const a = 1",
        "pages/birds/[id].tsx": VIEW + "\nexport const getServerSideProps = withLogin(() => 1)",
        "pages/api/ping.js": "module.exports = makeAuth({ secure: true })",
        "pages/api/birds.ts": "export default (req) => { switch (req.method) { case 'GET': case 'PUT': } }",
        "pages/api/ring.ts": "export default (req) => { if (req.method !== 'POST') return }",
    }
    assert guards(read(nextjs, files)) == {
        "/": (),
        "/birds/[id]": ("withLogin",),
        "ANY /api/ping": (),
        "GET /api/birds": (),
        "PUT /api/birds": (),
        "POST /api/ring": (),
    }


def test_next_server_actions(read):
    files = {
        "package.json": NEXT,
        "lib/actions.ts": """'use server'
export type Form = {}
/** Rings a bird. Once only. */
export const ring = withUser(schema, async () => saveRing())
async function helper() {}
""",
        "lib/form.tsx": "export function Form() { async function send() { 'use server' } }",
        "lib/plain.ts": "// 'use server'\nexport async function plain() {}",
    }
    ring, send = read(nextjs, files)
    assert (ring.handler, ring.line, ring.doc, ring.guards) == ("ring", 4, "Rings a bird.", ("withUser",))
    assert "saveRing" in ring.uses
    assert send.handler == "send"


def test_tanstack_routes(read):
    routes = {
        "/_member": "component: Shell, beforeLoad() { if (!signedIn()) throw redirect() }",
        "/_member/birds": "component: Shell",
        "/_member/birds/": "component: List",
        "/birds_/$id/(tabs)/edit": "component: Edit",
        "/old": "beforeLoad: () => redirect()",
        "/api/birds": "server: { middleware: [keyed], handlers: { POST: async () => 1 } }",
    }
    files = {
        f"routes/r{number}.tsx": f"export const Route = createFileRoute('{path}')({{ {options} }})"
        for number, (path, options) in enumerate(routes.items())
    }
    files["fn.ts"] = "export const count = createServerFn().middleware([authed]).handler(() => 1)"
    finds = read(tanstack, files)
    assert guards(finds) == {
        "/birds": ("_member", "auth check: signedIn"),
        "/birds/$id/edit": ("(tabs)",),
        "POST /api/birds": ("keyed",),
        "count()": ("authed",),
    }
    assert {label(found): found.handler for found in finds}["/birds"] == "List"


def test_prisma_models(read):
    schema = """// model Old {
model Bird {
  notes Json @default("{}//")
  // @@map("no")
}
enum Kind {
  @@map("kinds")
}
model Ring {
  @@map(name: "rings")
}
""".replace("\n", "\r\n")
    finds = read(prisma, {"schema.prisma": schema})
    assert [(each.name, each.table, each.line) for each in finds] == [
        ("Bird", "Bird", 2),
        ("Ring", "rings", 9),
    ]


def test_drizzle_tables(read):
    schema = """import { pgTable as table, pgSchema, pgTableCreator, pgEnum } from 'drizzle-orm/pg-core'
import * as lite from 'drizzle-orm/sqlite-core'
const club = pgSchema('club'), createTable = pgTableCreator((name) => `club_${name}`)
export const birds = table('birds', {}).enableRLS(), kind = pgEnum('kind', [])
export const rings = club.table('rings', {}), nests = createTable('nest', {})
export const eggs = lite.sqliteTable('eggs', {})
"""
    found = tables(read(drizzle, {"schema.ts": schema}))
    assert found == {"birds": "birds", "rings": "rings", "nests": "club_nest", "eggs": "eggs"}


def test_typeorm_entities(read):
    files = {
        "a.ts": """import { Entity, EntitySchema } from 'typeorm'
@Entity() export class BirdRing {}
@Entity('nests') class Nest {}
export @Entity({ name: 'eggs' }) class Egg {}
export abstract class Base {}
export const site = new EntitySchema<Site>({ name: 'Site', tableName: 'sites' })
""",
        "b.ts": "import { Entity } from 'a-game-engine'\n@Entity() export class Sprite {}",
    }
    assert tables(read(typeorm, files)) == {
        "BirdRing": "bird_ring",
        "Nest": "nests",
        "Egg": "eggs",
        "Site": "sites",
    }
