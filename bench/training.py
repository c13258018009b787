"""The cost to a PyTorch training step that is bound by its launches, with Python frames."""

import importlib.util
import sys
from dataclasses import replace

from figures import print_heading
from harness import BLOCKING, WORKLOADS, Bench
from turns import Limit, play, print_results

TURNS = 12


def measure(bench: Bench) -> None:
    if bench.simulator or not importlib.util.find_spec("torch"):
        print_heading(f"train.py is left out: it needs a GPU, and PyTorch in {sys.executable}")
        return
    others = [
        bench.checked("guard", mode="guard"),
        replace(bench.checked("deep", mode="deep"), leaves_kernels_out=True),
        BLOCKING,
        *bench.sanitizers("memcheck"),
    ]
    # The step varies far more between processes than the calls do, and each takes gigabytes.
    for variants in [(bench.checked(), 2 * bench.rounds)], [(each, 1) for each in others]:
        results = play(bench, [sys.executable, WORKLOADS / "train_turns.py"], variants, TURNS)
        print_results(bench, "train.py", results, {("train_step", "fast"): Limit(1.05)})
