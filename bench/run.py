#!/usr/bin/env python3
"""Measures what checking costs, beside native runs that alternate with the checked ones."""

import argparse
import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import calls
import first_report
import footprint
import kernels
import lookup
import startup
import training
from harness import ROOT, Bench, BenchError

BUILD = Path(os.environ.get("TEST_BUILD_DIR", ROOT / "build"))
BENCHMARKS = {
    "calls": calls.measure,
    "kernels": kernels.measure,
    "train": training.measure,
    "startup": startup.measure,
    "report": first_report.measure,
    "memory": footprint.measure,
    "lookup": lookup.measure,
}
OTHER_NAMES = {"deep": "kernels"}


def default_library() -> Path:
    packaged = BUILD / "lib" / "libcudacheck.so"
    return packaged if packaged.exists() else BUILD / "libcudacheck.so"


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", action="append", choices=[*BENCHMARKS, *OTHER_NAMES], help="may be repeated"
    )
    parser.add_argument("--library", type=Path, default=default_library())
    parser.add_argument("--rounds", type=int, default=6, help="pairs of processes (default: 6)")
    args = parser.parse_args()
    if not args.library.is_file():
        parser.error(f"there is no {args.library}; run make")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    simulator = None if has_gpu() else (BUILD / "sim").resolve()
    if simulator and not simulator.is_dir():
        parser.error(f"there is no GPU, and no {simulator}; run make sim")
    if simulator:
        print("There is no GPU, so these are the checker's own costs on the simulator.")
    print("Each range is a 95% confidence interval.")
    try:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(args.library.resolve(), args.rounds, Path(folder), simulator)
            for name in args.only or BENCHMARKS:
                BENCHMARKS[OTHER_NAMES.get(name, name)](bench)
    except (BenchError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"run.py: {error}")


if __name__ == "__main__":
    main()
