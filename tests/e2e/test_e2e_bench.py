"""The benchmark builds its workloads and gives each figure. What the figures are is not tested."""

import re
import sys

from e2e_build import ROOT, needs_simulator

pytestmark = needs_simulator


def test_each_work_has_a_figure_for_each_mode(run_anywhere):
    result = run_anywhere.native(
        sys.executable, ROOT / "bench/run.py", "--only=calls", "--rounds=1"
    )
    assert (result.status, result.stderr) == (0, "")
    tables = result.stdout.split("\n\n")[1:]
    assert any(table.startswith("threads.cu: launch_16_threads") for table in tables)
    for table in tables:
        names = re.findall(r"^  (\S.*?)  +[+-]?\d", table, re.M)
        assert {"fast", "guard", "deep", "CUDA_LAUNCH_BLOCKING"} <= set(names)


def test_look_ups_give_their_ratios(run_anywhere):
    result = run_anywhere.native(
        sys.executable, ROOT / "bench/run.py", "--only=lookup", "--rounds=1"
    )
    assert (result.status, result.stderr) == (0, "")
    assert re.search(r"^  ratio +\d+\.\d\d +at most 3: ", result.stdout, re.M)
