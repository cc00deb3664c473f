"""The word lists that tell a command from a sentence. Fixed, so that every machine reads an item alike."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Programs that are a whole command with no argument.
COMPLETE_ALONE = _words("""
    true false : pwd ls echo make tox nox pytest py.test jest vitest mocha ava rspec rake phpunit pest ctest
    tsc eslint mypy pyright flake8 behave ninja shellcheck swiftlint rubocop
""")
# With only bare words after them, these are more likely English or a label.
NEED_FLAG_OR_FILE = _words("""
    test find set time timeout kill sort diff cut head tail file stat install source command type watch wait
    sleep exit env date yes return export trap python node ruby perl php java bash sh zsh curl wget http
    rm mv cp ln which tee
""")
NEED_SUBCOMMAND = _words("""
    go swift dart flutter docker git playwright cypress rails black next bundle mix stack task dotnet just
""")
# These run the command that follows them.
WRAPPERS = _words("time sudo nohup setsid exec eval command")
# These prepare a script's next line, and check nothing alone.
NEED_COMPANY = _words("return shift local unset export")
# Nouns and verbs too, so a field's name alone does not make `go back` or `next page` a command.
EVERYDAY = _words("go black next bundle mix stack task")
PROGRAMS = (
    COMPLETE_ALONE
    | NEED_FLAG_OR_FILE
    | NEED_SUBCOMMAND
    | _words("""
    [ [[ . cat uniq wc popd cd pushd read printf touch mkdir rmdir rm cp mv ln chmod tee grep egrep rg sed
    awk tr jq yq cmp xargs seq dd tar unzip gzip exec eval unset local shift ulimit umask nohup setsid sudo
    mktemp sha256sum pgrep pkill nc npm npx pnpm pnpx yarn bun bunx deno tsx ts-node vite turbo nx biome
    prettier prisma ng uv uvx pip pipx poetry pipenv pdm hatch conda ruff pylint isort bandit coverage
    alembic django-admin pre-commit cargo rustc gofmt golangci-lint mvn mvnw gradle gradlew sbt javac
    xcodebuild xcrun cmake meson bazel gcc g++ clang zig cabal composer docker-compose podman kubectl helm
    terraform gh psql mysql sqlite3 redis-cli forge bats pwsh powershell Rscript julia lua godot k6 newman
    hurl maestro tac nl whoami hostname uname basename dirname realpath mkfifo flock stty tput disown nproc
""")
)
# No sentence starts with these by chance.
NEVER_ENGLISH = _words("kubectl helm gh redis-cli npx bunx uvx pnpm terraform alembic django-admin")
# Their arguments are text, so English words prove nothing.
TAKE_TEXT = _words("echo printf grep egrep rg test [ [[")
TEXT_FLAGS = _words("-k -t -m -g -e -f -d -c -run --grep --filter --name --match")
FILE_TOOLS = _words("touch cat rm mkdir cd ls")
# After `test`, a bare word is a remark: these take a filter only behind `--`, or a path.
TAKE_NO_FILTER = _words("npm make")
TAKE_TWO_NAMES = _words("cp mv ln cmp grep echo")

# Bare words that commands are made of.
SUBCOMMANDS = _words("""
    test tests run build check lint format fmt typecheck install ci exec verify validate clean all e2e unit
    integration smoke dev start vet clippy nextest compose up down audit diff status log show generate
    migrate analyze compile package workspace discover unittest src lib spec docs bench release artisan
    selftest
""")
# Folders, targets and environments that look like a verb's form, or stand before another name.
COMMON_NAMES = _words("""
    app apps scripts examples utils tools packages components services modules features migrations assets
    pods specs types models views staging testing backend frontend web api core server client
""")
# These may name a result.
OUTCOMES = _words("done success fine good correct empty nothing fertig listo")
# How a step starts, or a label in place of a check: never a program.
NOT_PROGRAMS = _words("""
    manual manually none null na tbd todo pending visual browser human review auto automated unit
    integration e2e smoke screenshot done passed pass ok no n skip run open click press tap check verify
    confirm ensure see visit navigate use try call add create select enter start launch execute inspect
    observe support supports accept accepts login tests build lint
""")
# Part of a label such as `manual-qa`.
LABELS = _words("manual manually todo tbd pending")
# What a step acts on. As a program's only operand, it is no file or target.
OBJECTS = _words("""
    it them this that everything anything something screen button icon link target targets file changes
    payment sense
""")
# These join the words of a sentence, so they count only before another word.
LINKING_WORDS = _words("""
    a an the and or but that this these it its is are was be to of in on at for with without from into by as
    if when then than after before should must will can has have does not no each every both via per sure
    your y el la los las del que con sin para por una es debe e os um uma com sem deve em le les et sans
    avec pour est doit und der die das ohne mit ist muss soll il senza
""")
# These report a result, wherever they stand.
RESULT_WORDS = _words("""
    passes passed pass passing succeeds succeed succeeded successful successfully works worked returns
    returned shows prints outputs exits exists fails runs builds compiles starts completes creates contains
    responds reports displays lists produces loads renders appears sees opens updates matches green ok
    cleanly correctly manually again pasa pasan funciona verde passa passam passe passent réussit besteht
    erfolgreich gives includes launches running healthy twice locally quickly properly funktioniert klappt
    läuft nicht fonctionne marche funziona werkt slaagt fungerar
""")
