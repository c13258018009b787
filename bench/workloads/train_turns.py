"""Runs train.py's step in turns: times a few steps for each line of standard input.

bench/turns.py is the other side.
"""

import contextlib
import runpy
import sys
import time
from pathlib import Path

STEPS = 4


def main() -> None:
    sys.argv[1:] = ["1"]
    with contextlib.redirect_stdout(None):
        workload = runpy.run_path(str(Path(__file__).with_name("train.py")))
    step, synchronize = workload["step"], workload["torch"].cuda.synchronize
    print("train_step", flush=True)
    for _ in sys.stdin:
        step()
        synchronize()
        start = time.perf_counter()
        for _ in range(STEPS):
            step()
        synchronize()
        print(f"{(time.perf_counter() - start) / STEPS * 1e6:.0f}", flush=True)


if __name__ == "__main__":
    main()
