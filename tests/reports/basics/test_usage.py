"""Flags, help, manual pages and completion."""

import re

import pytest

from harness import BUILD, ROOT, gputrace, run

MANUAL = BUILD / "tools/manual"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "a verb is missing"),
        (["./app"], "gputrace run ./app"),
        (["python", "app.py"], "gputrace run python"),
        (["repot"], "did you mean report?"),
        (["out/app.gputrace"], "gputrace report out/app.gputrace"),
        (["-d", "out", "run"], "a verb must come before '-d'"),
        (["report", "--colour"], "no flag '--colour'"),
        (["report", "-x"], "no flag '-x'"),
        (["report", "--format"], "--format needs"),
        (["report", "--format", "xml"], "text, json, csv"),
        (["report", "--table", "kernel"], "kernels, transfers"),
        (["report", "--table", "calls", "--format", "json"], "--table goes with --format csv"),
        (["report", "--group", "gates"], "NAME=REGEX"),
        (["report", "--group", "gates=("], "bad regular expression"),
        (["run"], "needs a program"),
        (["run", "--stacks", "some", "true"], "auto, all or none"),
        (["run", "--timeline=1.5", "true"], "a size from"),
        (["run", "--no-summary=1", "true"], "takes no value"),
    ],
)
def test_wrong_usage_gets_one_line(workload, arguments, cause):
    result = gputrace(*arguments, cwd=workload.directory)
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert cause in line


def test_version():
    version = re.search(r"gputrace VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert gputrace("--version").stdout == gputrace("version").stdout == f"gputrace {version}\n"


def test_a_tilde_after_an_equals_sign_is_the_home(workload, tmp_path):
    options = {"env": {"HOME": tmp_path}, "cwd": tmp_path}
    result = gputrace("run", "--dir=~/out", "printenv", "GPUTRACE_DIR", **options)
    assert result.stdout == f"{tmp_path}/out\n"
    gputrace("report", workload.directory, "--output=~/report.json", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["report.json"]


def flags_by_verb():
    verbs = re.findall(r"^  (\w+)  ", gputrace("--help").stdout, re.MULTILINE)
    assert {"run", "report"} <= set(verbs)
    pattern = re.compile(r"^  (?:-\w, )?(--[\w-]+)", re.MULTILINE)
    return {verb: pattern.findall(gputrace(verb, "--help").stdout) for verb in verbs}


def rendered(page):
    result = run("groff", "-man", "-Tascii", "-ww", "-P-cbou", MANUAL / f"man1/{page}.1")
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_manual_pages_and_docs_cover_every_verb_and_flag():
    overview, docs = rendered("gputrace"), (ROOT / "docs/commands.md").read_text()
    for verb, flags in flags_by_verb().items():
        page = rendered(f"gputrace-{verb}")
        assert f"gputrace-{verb}(1)" in overview
        assert f"`{verb}`" in docs
        assert [flag for flag in flags if flag not in page] == []
    flags = flags_by_verb()
    assert [flag for flag in flags["run"] + flags["report"] if flag not in docs] == []
    variables = set(re.findall(r"GPUTRACE_\w+", overview))
    without_variable = {"--help", "--no-device-time", "--delay", "--duration"}
    assert len(variables) == len(set(flags["run"]) - without_variable)
    assert variables <= set(re.findall(r"GPUTRACE_\w+", docs))


def completions(*words, **options):
    script = 'source "$0"; COMP_WORDS=(gputrace "$@"); COMP_CWORD=$#; _gputrace; '
    script += 'printf "%s\\n" "${COMPREPLY[@]}"'
    return run(
        "bash", "-c", script, MANUAL / "gputrace.bash", *words, **options
    ).stdout.splitlines()


def test_completion(tmp_path):
    (tmp_path / "my run.gputrace").touch()
    assert completions("rep") == ["report"]
    assert completions("report", "--format", "j") == ["json"]
    assert completions("report", "--table", "=", "ker") == ["kernels"]
    assert completions("report", "my", cwd=tmp_path) == ["my run.gputrace"]
    assert "printenv" in completions("run", "printe")
    for verb, flags in flags_by_verb().items():
        assert sorted(completions(verb, "--")) == sorted(flags)
