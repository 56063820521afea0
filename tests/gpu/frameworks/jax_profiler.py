"""JAX's own profiler gets its kernels, and the names of its scopes."""

import gzip
import json
import tempfile
from pathlib import Path

import jax
from predict import expect, skip

CALLS = 10

if jax.default_backend() != "gpu":
    skip("this host's JAX has no CUDA")


@jax.jit
def marked_step(values):
    return jax.numpy.sin(values) + 1


values = marked_step(jax.numpy.zeros(1024)).block_until_ready()
with tempfile.TemporaryDirectory() as folder:
    with jax.profiler.trace(folder):
        for _ in range(CALLS):
            values = marked_step(values)
        values.block_until_ready()
    (path,) = Path(folder).rglob("*.trace.json.gz")
    events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
kernels = [each["args"] for each in events if "kernel_details" in each.get("args", {})]
print(*kernels, sep="\n", flush=True)
assert sum("marked_step" in str(each) for each in kernels) == CALLS
expect("total.execution.total_kernel_executions", 1 + CALLS, ">=")
