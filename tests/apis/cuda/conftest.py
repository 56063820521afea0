import json

import pytest

pytest.register_assert_rewrite("apis.cuda.rig")

from apis.cuda.rig import ON_TEST_DRIVER  # noqa: E402


@pytest.fixture
def on_driver(trace, trace_unharmed, tmp_path):
    """Like trace, on the test driver. With tallied=True, the result has the driver's `tally`."""

    def traced(*command, env=None, tallied=False, compared=False, **options):
        path = tmp_path / "tally.json"
        env = ON_TEST_DRIVER | {"TEST_CUDA_TALLY": path if tallied else None} | (env or {})
        result = (trace_unharmed if compared else trace)(*command, env=env, **options)
        if tallied:
            result.tally = json.loads(path.read_text())
        return result

    return traced
