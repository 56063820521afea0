"""The programs that predict their own report, and how each is checked."""

import json
import signal
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .expectations import Report, differences, untimed_kernels
from .host import BUNDLE, Failed, Host, Skipped
from .recording import disagreements, read_recording


@dataclass(frozen=True)
class Case:
    name: str
    command: str
    modules: tuple[str, ...] = ()  # that the host's Python must have
    env: Mapping[str, str] = field(default_factory=dict)
    status: int = 0
    gap: str = ""  # the one gap that the report must have; no other is allowed
    recount: bool = True  # run it again under the recorder alone, and compare
    control: bool = False  # run it untraced first, and skip it if that fails

    def check(self, host: Host, folder: Path) -> str:
        if self.control:
            try:
                (folder / "untraced.txt").write_text(
                    self.run(host, host.variables(self.modules, None))
                )
            except Failed as why:
                raise Skipped(f"it fails untraced too: {why}") from None
        output, report = self.trace(host, folder, {})
        faults = differences(report, output) + self.wrong_gaps(report)
        if not self.gap and self.env.get("GPUTRACE_DEVICE_TIME") != "sampled":
            faults += untimed_kernels(report)
        if self.recount:
            self.run(host, host.variables(self.modules, None) | recorded_into(folder))
            faults += disagreements(report, read_recording(folder / "buffers.cupti"))
        if faults:
            raise Failed("\n".join(faults))
        return ""

    def run(self, host: Host, variables: Mapping[str, object]) -> str:
        command = host.command(self.command.split(), self.modules)
        return host.run(command, {**variables, **self.env}, self.status).stdout

    def trace(self, host: Host, folder: Path, extra: Mapping[str, object]) -> tuple[str, Report]:
        output = self.run(host, {**host.variables(self.modules, folder), **extra})
        report = host.gputrace_json("report", folder)
        (folder / "report.json").write_text(json.dumps(report, indent=1))
        (folder / "predictions.txt").write_text(output)
        return output, report

    def wrong_gaps(self, report: Report) -> list[str]:
        gaps = {gap["code"]: gap["why"] for gap in report["gaps"]}
        # Events leave some of a library's launches alone, whichever the case.
        allowed = (self.gap, "cuda_dependent_launch" if self.gap else "")
        faults = [f"gap {code}: {why}" for code, why in gaps.items() if code not in allowed]
        return faults + ([f"no gap {self.gap}"] if self.gap and self.gap not in gaps else [])


class BesideAnotherTool(Case):
    """The recorder stands for nsys: it must get every record, and we must still count."""

    def check(self, host: Host, folder: Path) -> str:
        _, report = self.trace(host, folder, recorded_into(folder))
        recording = read_recording(folder / "buffers.cupti")
        if faults := self.wrong_gaps(report) + disagreements(report, recording):
            raise Failed("\n".join(faults))
        return ""


class LeavesNothing(Case):
    def check(self, host: Host, folder: Path) -> str:
        self.run(host, host.variables(self.modules, folder))
        if any(folder.iterdir()):
            calls = [call["name"] for call in host.gputrace_json("report", folder)["calls"]]
            raise Failed(f"it left a profile, having called {', '.join(calls)}")
        return ""


def recorded_into(folder: Path) -> dict[str, object]:
    return {
        "CUDA_INJECTION64_PATH": BUNDLE / "programs/librecorder.so",
        "CUPTI_RECORDING": folder / "buffers.cupti",
    }


def ending(how: str, status: int = 0) -> Case:
    return Case(
        f"ending-{how}", f"endings {how}", status=status, recount=False, control=how == "fork"
    )


SAMPLED = {"GPUTRACE_DEVICE_TIME": "sampled"}

PROGRAMS = [
    Case("driver", "driver"),
    BesideAnotherTool("another-tool", "driver", gap="cupti_busy"),
    LeavesNothing("listing", "listing"),
    Case("runtime-static", "runtime"),
    Case("runtime-shared", "runtime-shared"),
    Case("runtime-per-thread", "runtime-per-thread"),
    Case("entry-points", "entry_points"),
    Case("times", "times"),
    Case("times-by-events", "times", env=SAMPLED, recount=False),
    Case("runtime-by-events", "runtime-per-thread", env=SAMPLED, recount=False),
    Case("graphs", "graphs"),
    Case("graphs-by-events", "graphs", env=SAMPLED, gap="graph_timed_whole", recount=False),
    Case("graph-nodes", "graph_nodes", recount=False),
    Case("graph-soak", "graph_soak", gap="graph_timed_whole", recount=False),
    Case("pools", "pools"),
    Case("cublas", "cublas"),
    ending("no-wait"),
    ending("fork"),
    ending("killed-after-wait", -signal.SIGKILL),
    ending("killed-while-idle", -signal.SIGKILL),
]

TORCH = ("torch",)
EXPANDABLE = {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"}
# JAX would otherwise take most of the device's memory from the cases that run beside it.
MODEST = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
BARE = {"GPUTRACE_LAUNCHED": ""}  # as under a bare preload


def beside_profiler(name: str, script: str, modules: tuple[str, ...], env: dict[str, str]) -> Case:
    return Case(name, script, modules, env, gap="cupti_yielded", recount=False, control=True)


def tensors(what: str, *modules: str, env: Mapping[str, str] = {}) -> Case:
    name = f"tensors-{what.replace('_', '-')}"
    return Case(name, f"pytorch_tensors.py {what}", TORCH + modules, env, recount=False)


FRAMEWORKS = [
    Case("pytorch-eager", "pytorch.py eager", TORCH),
    Case("pytorch-graphs", "pytorch.py graphs", TORCH),
    Case("pytorch-expandable", "pytorch.py expandable", TORCH, EXPANDABLE, recount=False),
    beside_profiler("pytorch-profiler", "torch_profiler.py", TORCH, {}),
    Case("pytorch-profiler-bare", "torch_profiler.py", TORCH, BARE, recount=False),
    tensors("eager"),
    tensors("amp_and_workers", env=EXPANDABLE),
    tensors("compiled", "triton"),
    tensors("two_devices"),
    tensors("leak"),
    tensors("fraction"),
    tensors("language_model", "transformers"),
    Case("products", "libraries.py products", TORCH),
    Case("convolutions", "libraries.py convolutions", TORCH),
    Case("collectives", "libraries.py collectives", TORCH, recount=False),
    beside_profiler("jax-profiler", "jax_profiler.py", ("jax",), MODEST),
    Case("pytorch-lines", "pytorch.py lines", TORCH, recount=False),
    Case("cupy", "with_cupy.py", ("cupy",)),
    Case("jax", "with_jax.py", ("jax",), MODEST),
    Case("triton", "with_triton.py", ("triton", "torch")),
]
