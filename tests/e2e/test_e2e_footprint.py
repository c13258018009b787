"""The tables take a bounded share of the host's memory. bench/footprint.py goes on for longer."""

import pytest
from e2e_build import ROOT, needs_simulator

# A real driver's own memory varies by more than these short runs allow.
pytestmark = needs_simulator


@pytest.fixture
def growth(build, run):
    """The bytes by which a checked run grows more than a native one."""
    program = build.link("memory_use", build.compile(ROOT / "bench/workloads/memory_use.cu"))

    def of(result):
        assert (result.status, result.stderr) == (0, "")
        before, after = map(int, result.stdout.split())
        return after - before

    return lambda *arguments: (
        of(run.text(program, *arguments)) - of(run.native(program, *arguments))
    )


@pytest.mark.parametrize("sizes", ["small", "mixed"])
def test_live_block_takes_at_most_200_bytes(growth, sizes):
    blocks = 100_000
    assert 64 <= growth(sizes, blocks) / blocks <= 200


def test_launches_leave_nothing_behind(growth):
    launches = 1_000_000
    assert growth("launches", launches) < launches / 2
