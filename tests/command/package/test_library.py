"""What libgputrace.so takes from a process, and what it adds."""

import re

from harness import BUILD, run

# Not the product under test, which may be a sanitized one.
LIBRARY = BUILD / "lib/libgputrace.so"
VENDOR_FUNCTION = re.compile(
    r"(cl|cu|cuda|__cuda|cupti|ze|zex|ur|hip|hiprtc|nccl|roctx)[A-Z]\w*|P?MPI_\w+"
    r"|_ZN(2at|3c10|5torch)\w+|_Z\d+hip[A-Z]\w+|InitializeInjectionNvtx\w+"
)
OTHER_EXPORTS = {
    *("dlsym", "dlclose", "mlockall", "setns", "unshare"),
    *("__asan_default_options", "__tsan_default_suppressions", "gputrace_version"),
}


def output_of(*command):
    result = run(*command, LIBRARY)
    assert result.returncode == 0, result.stderr
    return result.stdout


def symbols(*flags):
    """Each as (name, kind), leaving out the names of versions."""
    rows = [line.split()[:2] for line in output_of("nm", "--portability", *flags).splitlines()]
    return [(name, kind) for name, kind in rows if kind != "A"]


def test_it_needs_only_glibc():
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic"))
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]


def test_it_imports_only_public_symbols_of_glibc():
    imports = [name for name, kind in symbols("--dynamic", "--undefined-only") if kind == "U"]
    assert "mmap" in {name.partition("@")[0] for name in imports}
    assert [name for name in imports if not re.search(r"@GLIBC_[0-9.]+$", name)] == []


def test_it_exports_only_what_it_wraps():
    exports = {name.partition("@")[0] for name, _ in symbols("--dynamic", "--defined-only")}
    assert {name for name in exports if not VENDOR_FUNCTION.fullmatch(name)} == OTHER_EXPORTS


def test_of_libiberty_it_holds_only_what_may_be_linked_freely():
    """NOTICE rests on this: the rest of libiberty has no linking exception."""
    archive = re.search(r"IBERTY_LIBRARY:FILEPATH=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    listing = run("nm", "--print-file-name", "--extern-only", "--defined-only", archive).stdout
    member_of = {name: member for member, name in re.findall(r":([\w-]+\.o):\w+ T (\w+)", listing)}
    linked = {member_of.get(name) for name, _ in symbols("--defined-only")}
    assert linked - {None} == {"cp-demangle.o"}
