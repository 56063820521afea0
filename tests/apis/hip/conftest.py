"""AMD's real runtimes, over the stand-in for their driver."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from apis.hip.rig import EXACT, NEWEST_HEADERS, host_flags, must
from harness import CACHE, ROOT, run

RUNTIMES = {
    "5.2": Path("/usr/lib/x86_64-linux-gnu/libamdhip64.so.5"),
    "6.3": CACHE / "rocm-6/lib/libamdhip64.so.6",
}
HIPCC = ["hipcc", "-g", "-O1", "-fPIC", "--offload-arch=gfx900", "-Wall", "-Werror"]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hip")


@pytest.fixture(scope="session")
def driver(folder):
    """Whatever else the runtimes import from it fails."""
    imports = set(re.findall(r" U (hsa_\w+)", must("nm", "-Du", *RUNTIMES.values())))
    rest, versions = folder / "rest.c", folder / "versions"
    rest.write_text(
        "".join(
            f"__attribute__((weak)) int {name}(void) {{ return 0x1000; }}\n" for name in imports
        )
    )
    versions.write_text("ROCR_1 { global: hsa_*; local: *; };")
    path = folder / "libhsa-runtime64.so.1"
    flags = ["-O1", "-Wall", "-Werror", "-D_GNU_SOURCE", "-shared", "-fPIC", f"-I{ROOT}"]
    linking = f"-Wl,-soname,{path.name},--version-script,{versions}"
    must("cc", *flags, *(ROOT / "tests/drivers/hsa").glob("*.c"), rest, linking, "-o", path)
    return path


@dataclass
class Runtime:
    version: str
    library: Path
    driver: Path

    def program(self, name, *flags, sources=()):
        """Compiled once, with the headers of 5.2, and linked to this runtime."""
        stem = self.driver.parent / "".join([name, *flags])
        compiled, linked = f"{stem}.o", f"{stem}-{self.version}"
        if not Path(compiled).exists():
            must(*HIPCC, *flags, "-c", ROOT / f"tests/apis/hip/{name}.hip", "-o", compiled)
        return self.link(linked, *sources, compiled)

    def host_program(self, source, *flags):
        """One with no kernels of its own, compiled with headers that fit this runtime."""
        headers = "/usr/include" if self.version == "5.2" else NEWEST_HEADERS
        linked = self.driver.parent / f"{Path(source).stem}-{self.version}"
        return self.link(linked, *host_flags(headers), ROOT / "tests" / source, *flags)

    def link(self, linked, *inputs):
        if not Path(linked).exists():
            # One runtime has an RPATH, so the stand-in must be loaded before it.
            libraries = ["-Wl,--no-as-needed", self.driver, self.library, "-lstdc++", "-pthread"]
            paths = f"{self.driver.parent}:{self.library.parent}"
            linking = f"-Wl,-rpath,{paths},--allow-shlib-undefined,-z,now"
            options = ["-g", "-rdynamic", "-D_GNU_SOURCE", f"-I{ROOT}", linking]
            must("cc", *options, *inputs, *libraries, "-o", linked)
        return linked


@pytest.fixture(params=RUNTIMES)
def runtime(request, driver):
    return Runtime(request.param, RUNTIMES[request.param], driver)


@pytest.fixture(scope="session")
def code_object(folder):
    path = folder / "module.co"
    must(*HIPCC, "--genco", ROOT / "tests/apis/hip/module.hip", "-o", path)
    return path


@pytest.fixture
def unharmed(trace, runtime):
    """Traces one of scenarios.hip, and checks that its output and status are as untraced."""

    def traced(*arguments, flags=(), env=None):
        program = runtime.program("scenarios", *flags)
        bare = run(program, *arguments, env=env)
        result = trace(program, *arguments, env=EXACT | (env or {}), status=bare.returncode)
        assert result.stdout == bare.stdout
        assert bare.returncode != 1 or env, bare.stderr
        return result

    return traced
