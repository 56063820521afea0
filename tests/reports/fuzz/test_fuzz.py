"""A short, seeded run of the fuzzer, starting from real profiles.

For a long one afterwards: build/fuzz/tests/reports/fuzz/fuzz_profile build/fuzz/corpus
"""

import shutil

from harness import BUILD, ROOT, built, run
from reports.basics.profile_file import ProfileFile

TREE = BUILD / "fuzz"
RUNS = 1500


def build_fuzzer():
    options = {
        "CMAKE_C_COMPILER": "clang",
        "CMAKE_BUILD_TYPE": "Debug",
        "GPUTRACE_TESTS": "ON",
        "GPUTRACE_SANITIZE": "address,undefined,fuzzer-no-link",
    }
    configure = ["-S", ROOT, "-B", TREE, "-G", "Ninja", *(f"-D{k}={v}" for k, v in options.items())]
    for arguments in configure, ["--build", TREE, "--target", "fuzz_profile"]:
        result = run("cmake", *arguments, timeout=900)
        assert result.returncode == 0, result.stdout + result.stderr
    return TREE / "tests/reports/fuzz/fuzz_profile"


def compacted(path):
    """Without its spare room, in which most mutations would be wasted."""
    profile = ProfileFile(path)
    used, start = profile["used"], profile["timeline_offset"]
    ring = profile.bytes[start : start + profile["timeline_size"]]
    profile.bytes[used:] = ring
    return profile.set(timeline_offset=used if ring else 0, file_size=len(profile.bytes))


def test_no_profile_breaks_the_reader_or_a_writer(trace):
    corpus = TREE / "corpus"
    shutil.rmtree(corpus, ignore_errors=True)
    variables = {"GPUTRACE_TIMELINE": "16K", "RANK": 1, "WORLD_SIZE": 3}
    (timeline,) = trace(built("reports/basics/workload"), env=variables).profiles
    compacted(timeline).save(corpus / "timeline")
    (killed,) = trace(built("reports/basics/workload"), 1, "kill", status=-9).profiles
    scripted = compacted(killed).rename_kernel("smooth", "_Z5scaleIfEvPT_i")
    scripted.set_script_stack([("step", "train.py", 3)]).save(corpus / "scripted")

    limits = ["-timeout=20", "-malloc_limit_mb=64", f"-artifact_prefix={TREE}/"]
    result = run(build_fuzzer(), corpus, "-seed=1", f"-runs={RUNS}", *limits, timeout=600)
    assert result.returncode == 0, result.stderr[-5000:]
    assert f"Done {RUNS} runs" in result.stderr
    # It keeps only inputs that reach new code, so the seeds were not simply refused.
    assert len(list(corpus.iterdir())) > 30
