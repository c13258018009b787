"""A look-up at a random address among a million live blocks, against one among a thousand."""

import re
import subprocess
from pathlib import Path

from figures import Estimate, mean_of, print_heading, print_row, ratio_of, verdict
from harness import NATIVE, ROOT, WORKLOADS, Bench

LIMIT = 3


def sources_from(first: Path) -> list[Path]:
    """The file, and the source of each module that it includes, however deep."""
    files = [first]
    for file in files:
        for module in re.findall(r'^#include "(.*)\.h"', file.read_text(), re.M):
            halves = (ROOT / f"{module}.h", ROOT / f"{module}.c")
            files += [half for half in halves if half.exists() and half not in files]
    return [file for file in files if file.suffix == ".c"]


def build_table(bench: Bench) -> Path:
    """The library does not export its table. The linker drops what the workload does not reach."""
    program = bench.folder / "table"
    flags = ["-O2", "-D_GNU_SOURCE", "-I.", "-Iinclude", "-ffunction-sections", "-Wl,--gc-sections"]
    sources = sources_from(WORKLOADS / "table.c")
    subprocess.run(["cc", *flags, *sources, "-pthread", "-o", program], cwd=ROOT, check=True)
    return program


def print_growth(ratio: Estimate) -> None:
    print_row("ratio", ratio.text(".2f"), verdict(ratio, LIMIT))


def measure_table(bench: Bench) -> None:
    program = build_table(bench)
    runs = [bench.output([program], NATIVE).split() for _ in range(min(bench.rounds, 3))]
    few, many, miss = ([float(run[column]) for run in runs] for column in range(3))
    print_heading("look-up: ns in the bare table")
    print_row("1,000 blocks", mean_of(few).text(".0f"))
    print_row("1,000,000 blocks", mean_of(many).text(".0f"))
    print_row("one cache miss", mean_of(miss).text(".0f"))
    print_growth(ratio_of([large / small for small, large in zip(few, many, strict=True)]))


def measure_call(bench: Bench) -> None:
    program = bench.build("many_blocks.cu", "-ldl")
    print_heading("look-up: ns that checking adds to a memset")
    means = []
    for line in bench.output([program, str(bench.rounds)], bench.checked()).splitlines():
        count, *rounds = map(float, line.split())
        means.append(mean_of(rounds))
        print_row(f"{count:,.0f} blocks", means[-1].text(".0f"))
    few, many = means
    if few.value > 0:
        print_growth(Estimate(many.value / few.value, None))


def measure(bench: Bench) -> None:
    measure_table(bench)
    measure_call(bench)
