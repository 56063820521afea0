import itertools

import pytest

pytest.register_assert_rewrite("harness")

from harness import run, trace_into  # noqa: E402


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("timed"):
            item.add_marker(pytest.mark.flaky(reruns=2))


@pytest.fixture
def trace(tmp_path):
    """trace(program, argument..., env={}, status=0) traces it, each time into a new directory."""
    numbers = itertools.count()

    def traced(*command, **options):
        options.setdefault("cwd", tmp_path)
        return trace_into(tmp_path / f"profiles{next(numbers)}", *command, **options)

    return traced


@pytest.fixture
def trace_unharmed(trace, tmp_path):
    """Like trace, and checks that output and status are those of an untraced run."""

    def traced(*command, **options):
        options.setdefault("cwd", tmp_path)
        bare = run(*command, **options)
        result = trace(*command, status=bare.returncode, **options)
        assert result.stdout == bare.stdout
        return result

    return traced
