"""Any runner that writes JUnit XML, a file at a time: by the setting `test_command`, or as we know it."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from posixpath import join

from featledger.source.paths import folders_above
from featledger.source.trees import Sources
from featledger.testsuites.cases import Case, File, by_file
from featledger.testsuites.junit import FOLDER_VARIABLE
from featledger.testsuites.runner import Runner

_TEST_FILE = re.compile(
    r"(?:(?:^|/)test[_-][^/]*|[._-](?:test|spec))\.(?:py|[cm]?[jt]sx?|rb|sh|php|exs|c|cc|cpp|dart|lua|R)$"
    r"|(?:Tests?|Spec)\.(?:java|kt|scala|groovy|[cf]s|php|swift)$|\.(?:bats|feature)$"
)
_GRADLE = ("build.gradle", "build.gradle.kts")


class Junit(Runner):
    name = "junit"

    def whole_file(self, sources: Sources, name: str) -> File | None:
        """A test file as one case, if there is a command for it. Its launch is that command's template."""
        if not _TEST_FILE.search(name):
            return None
        own = sources.config.test_command
        if not (way := ("", own) if own else next(_known_ways(sources, name), None)):
            return None
        file, text = File(name, self.name, *way), sources.text(name)
        file.cases.append(Case(file, (_stem(file),), "", "", text, (range(text.count("\n") + 1),)))
        return file

    def call(self, launch: str, cases: Sequence[Case], files: Sequence[File]) -> str:
        return " && ".join(_filled(launch, file, at) for at, file in enumerate(by_file(cases)))

    def whole_suite(self, files: Sequence[File], scope: Sequence[str]) -> str:
        launch = files[0].launch
        # The runners that we know run everything when they are given no file.
        if re.search(r"rspec|phpunit|mvn|gradle|dotnet", launch):
            return _filled(
                re.sub(r" (?:--tests |--filter )?\S*\{(?:file|name)\}\S*", "", launch), files[0], 0
            )
        return "; ".join(_filled(launch, file, at) for at, file in enumerate(files))


def _stem(file: File) -> str:
    return posixpath.splitext(posixpath.basename(file.name))[0]


def _filled(template: str, file: File, number: int) -> str:
    values = {
        "file": shlex.quote(file.local),
        "name": shlex.quote(_stem(file)),
        # Run by hand, the command leaves its report in the current folder.
        "junit": f"${{{FOLDER_VARIABLE}:-.}}/junit{number or ''}.xml",
    }

    bare = re.sub(r"""(["'])(\{(?:file|name|junit)\})\1""", r"\2", template)
    return re.sub(r"\{(file|name|junit)\}", lambda found: values[found[1]], bare)


def _known_ways(sources: Sources, name: str) -> Iterator[tuple[str, str]]:
    if name.endswith("_spec.rb") and (folder := sources.nearest(name, "Gemfile", ".rspec")) is not None:
        gems = sources.text(join(folder, "Gemfile"))
        rspec = "bundle exec rspec {file}" if gems else "rspec {file}"
        report = " --format progress --format RspecJunitFormatter --out {junit}"
        yield folder, rspec + report * ("rspec_junit_formatter" in gems)
    if name.endswith(".php") and (folder := sources.nearest(name, "composer.json")) is not None:
        program = "pest" if "pestphp/pest" in sources.text(join(folder, "composer.json")) else "phpunit"
        yield folder, f"vendor/bin/{program} --log-junit {{junit}} {{file}}"
    if name.endswith((".java", ".kt", ".scala", ".groovy")):
        if poms := [folder for folder in folders_above(name) if join(folder, "pom.xml") in sources]:
            maven = "./mvnw" if join(poms[-1], "mvnw") in sources else "mvn"
            others = " -Dsurefire.failIfNoSpecifiedTests=false" * (len(poms) > 1)
            yield poms[-1], f"{maven} -B test -Dtest={{name}}{others}"
        if (module := sources.nearest(name, *_GRADLE)) is not None:
            top = sources.nearest(name, "gradlew", "settings.gradle", "settings.gradle.kts")
            top = module if top is None else top
            gradle = "./gradlew" if join(top, "gradlew") in sources else "gradle"
            path = module.removeprefix(top).strip("/").replace("/", ":")
            tasks = shlex.join(f":{path}:{task}" if path else task for task in ("cleanTest", "test"))
            yield top, f"{gradle} {tasks} --no-build-cache --tests {{name}}"
    if name.endswith((".cs", ".fs")):
        projects = {
            posixpath.dirname(each): each for each in sources if each.endswith((".csproj", ".fsproj"))
        }
        if (folder := next((up for up in folders_above(name) if up in projects), None)) is not None:
            report = ' --logger "junit;LogFilePath={junit}"'
            has_logger = "junitxml.testlogger" in sources.text(projects[folder]).lower()
            yield folder, "dotnet test --filter 'FullyQualifiedName~.{name}.'" + report * has_logger


RUNNER = Junit()
