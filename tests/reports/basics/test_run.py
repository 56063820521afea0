"""gputrace run"""

import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest

from harness import COMMAND, LIBRARY, built, environment, gputrace, report_of, run

WORKLOAD = built("reports/basics/workload")


def reports(result):
    return result.stderr.count("Where the time went")


def test_one_report_covers_the_children_and_nothing_else(edited, tmp_path):
    edited.save(tmp_path / "earlier.gputrace")
    script = f"'{WORKLOAD}'; mkdir deeper; cd deeper; '{WORKLOAD}' 2; echo out; exit 3"
    result = gputrace("run", "sh", "-c", script, cwd=tmp_path)
    assert (result.returncode, result.stdout, reports(result)) == (3, "out\n", 1)
    assert "(2 processes)" in result.stderr
    assert result.stderr.count("kernel submissions") == 1
    assert result.stderr.endswith("  gputrace report\n")
    again = gputrace("report", cwd=tmp_path).stdout
    assert again
    assert again in result.stderr


def test_flags_set_the_variables(tmp_path):
    flags = ["-d", "a/b", "--no-summary", "--no-device-time", "--stacks=none", "--timeline"]
    result = gputrace("run", *flags, "--hash-copies", "env", "-u", "X", cwd=tmp_path)
    variables = dict(
        line.split("=", 1) for line in result.stdout.splitlines() if "GPUTRACE_" in line
    )
    assert int(variables.pop("GPUTRACE_RUN"), 16)
    assert variables == {
        "GPUTRACE_DIR": str(tmp_path / "a/b"),
        "GPUTRACE_LAUNCHED": "1",
        "GPUTRACE_SUMMARY": "off",
        "GPUTRACE_DEVICE_TIME": "off",
        "GPUTRACE_STACKS": "none",
        "GPUTRACE_TIMELINE": "on",
        "GPUTRACE_HASH_COPIES": "on",
    }
    assert (result.stderr, list(tmp_path.iterdir())) == ("", [])


@pytest.mark.parametrize("directory", ["o", "a/b/", "./out", "../beside"])
def test_the_report_comes_from_a_directory_that_is_new(tmp_path, directory):
    (tmp_path / "here").mkdir()
    assert reports(gputrace("run", "-d", directory, WORKLOAD, cwd=tmp_path / "here")) == 1


def test_a_killed_program_is_reported_and_its_signal_repeated(tmp_path):
    result = gputrace("run", WORKLOAD, 1, "kill", cwd=tmp_path)
    assert (result.returncode, reports(result)) == (-signal.SIGKILL, 1)
    assert "unfinished" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_signals_reach_the_program(tmp_path, number):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    # Under nohup, the tests inherit an ignored SIGHUP.
    command = ["env", "--default-signal", COMMAND, "run", WORKLOAD, "1", "wait"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        assert b"Where the time went" in process.stderr.read()
    assert process.returncode == -number


def test_control_c_reaches_the_program_once(tmp_path):
    script = """if True:
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        print("ready", flush=True)
        signal.sigwaitinfo([signal.SIGINT])
        exit(6 if signal.sigtimedwait([signal.SIGINT], 0.3) else 5)
    """
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", COMMAND, "run", sys.executable, "-c", script]
    streams = {"stdin": theirs, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), **streams) as process:
        assert process.stdout.readline() == b"ready\n"
        os.write(ours, b"\x03")
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 5


def test_the_program_inherits_signals_and_descriptors_unchanged(tmp_path):
    def unusual():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    for probe in ["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]:
        result = gputrace("run", *probe, cwd=tmp_path, preexec_fn=unusual)
        assert (result.returncode, result.stdout) == (0, run(*probe, preexec_fn=unusual).stdout)


def test_it_says_why_there_is_nothing_to_show(tmp_path):
    (tmp_path / "data").touch()
    for program, status, cause in [
        ("no-such-program", 127, "cannot run no-such-program: No such file"),
        ("./data", 126, "Permission denied"),
        (built("reports/basics/static_program"), 7, "statically linked"),
        ("true", 0, "no GPU call"),
    ]:
        result = gputrace("run", program, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"})
        (line,) = result.stderr.splitlines()
        assert result.returncode == status
        assert cause in line


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["app"], "did you mean ./app?"),
        (["--timeline", "16M", "./app"], "did you mean --timeline=16M?"),
        (["OUT=a/b", "./app"], "set variables before gputrace run"),
        (["./a=b"], "No such file or directory"),
    ],
)
def test_a_slip_in_the_command_is_named(tmp_path, words, advice):
    (tmp_path / "app").symlink_to(WORKLOAD)
    result = gputrace("run", *words, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"})
    assert result.returncode == 127
    assert result.stderr.endswith(f"{advice}\n")


def test_a_ranks_own_report_does_not_miss_the_others(tmp_path):
    rank = {"RANK": 1, "WORLD_SIZE": 4}
    own = gputrace("run", WORKLOAD, env=rank, cwd=tmp_path).stderr
    assert "(rank 1, " in own and "missing_rank" not in own
    assert own.endswith("ranks together, once they have ended:\n  gputrace report\n")
    assert "ranks 0, 2-3" in gputrace("report", cwd=tmp_path).stdout

    launcher = f"export WORLD_SIZE=3; RANK=0 '{WORKLOAD}'; RANK=2 '{WORKLOAD}'"
    assert "no profile of rank 1" in gputrace("run", "sh", "-c", launcher, cwd=tmp_path).stderr


def test_it_explains_a_set_uid_program(tmp_path):
    program = "/usr/bin/passwd"
    if os.getuid() == 0:
        program = shutil.copy("/bin/true", tmp_path)
        os.chown(program, 65534, -1)
        os.chmod(program, 0o4755)
    assert "is set-uid" in gputrace("run", program, "--help", cwd=tmp_path).stderr


def test_without_a_place_for_profiles_the_summary_still_prints(tmp_path):
    (tmp_path / "file").touch()
    result = gputrace("run", "--dir", tmp_path / "file/below", WORKLOAD)
    assert result.returncode == 0
    assert result.stderr.count("cannot write a profile") == 1
    assert "single_qubit_gate" in result.stderr
    assert "nothing to show" not in result.stderr


@pytest.mark.unsanitized
def test_other_preloads_stay(tmp_path):
    variables = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "detect_leaks=0"}
    result = gputrace("run", "printenv", *variables, env=variables, cwd=tmp_path)
    assert result.stdout.split() == [
        f"libm.so.6:{LIBRARY}",
        "verify_asan_link_order=0:detect_leaks=0",
    ]


def test_a_program_with_address_sanitizer_starts(tmp_path):
    variables = {"ASAN_OPTIONS": "detect_leaks=0"}
    result = gputrace(
        "run", built("reports/basics/workload_with_asan"), env=variables, cwd=tmp_path
    )
    assert (result.returncode, reports(result)) == (0, 1)


def test_the_tree_can_move_anywhere(tmp_path):
    tree = tmp_path / "my tools:$LIB"
    for folder in "bin", "lib":
        (tree / folder).mkdir(parents=True)
    (tmp_path / "link").symlink_to(shutil.copy(COMMAND, tree / "bin"))
    alone = run(tmp_path / "link", "run", "true", cwd=tmp_path)
    assert alone.returncode == 2
    assert "cannot find libgputrace.so" in alone.stderr

    shutil.copy(LIBRARY, tree / "lib")
    result = run(tmp_path / "link", "run", "env", WORKLOAD, cwd=tmp_path)
    assert result.returncode == 0
    assert "ld.so" not in result.stderr
    assert report_of(tmp_path)["total"]["memory"]["kernel_submissions"] == 5
