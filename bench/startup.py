"""The time that checking adds to a program's start and end."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from figures import mean_of, print_heading, print_row, verdict
from harness import NATIVE, WORKLOADS, Bench, Command, Variant, require_clean

SYMBOLS = 500_000
LIBRARIES = 300
ROUND_S = 0.15


@dataclass(frozen=True)
class Case:
    title: str
    command: Command
    limit_ms: float | None = None


def milliseconds(bench: Bench, command: Command, variant: Variant) -> float:
    """subprocess would add a millisecond of its own, and poll for the end."""
    environment = bench.environment(variant)
    with tempfile.TemporaryFile("w+") as stderr:
        actions = [(os.POSIX_SPAWN_DUP2, stderr.fileno(), 2)]
        start = time.perf_counter()
        process = os.posix_spawn(command[0], tuple(command), environment, file_actions=actions)
        _, status = os.waitpid(process, 0)
        took = time.perf_counter() - start
        stderr.seek(0)
        require_clean(command, variant, os.waitstatus_to_exitcode(status), stderr.read())
    return took * 1000


def play_round(bench: Bench, command: Command, order: list[Variant]) -> tuple[float, float]:
    """The median native time, and the median of what checking adds. Each goes first in turn."""
    native, added = [], []
    end = time.monotonic() + ROUND_S
    while time.monotonic() < end:
        order.reverse()
        times = {variant.name: milliseconds(bench, command, variant) for variant in order}
        native.append(times.pop(NATIVE.name))
        added.append(times.popitem()[1] - native[-1])
    return statistics.median(native), statistics.median(added)


def compile_c(bench: Bench, name: str, source: Path, *flags: str) -> Path:
    subprocess.run(["cc", "-O1", source, *flags, "-o", bench.folder / name], check=True)
    return bench.folder / name


def many_symbols(bench: Bench) -> Path:
    """An object whose functions have names as long as those of C++."""
    source = bench.folder / "symbols.s"
    prefix = "_ZN7library6detail9component8functionINSt7__cxx1112basic_stringIcEEEEvPKT_"
    names = (f"{prefix}{number}" for number in range(SYMBOLS))
    functions = "".join(f".type {name},@function\n{name}: ret\n" for name in names)
    source.write_text(f'{functions}.section .note.GNU-stack,"",@progbits\n')
    return compile_c(bench, "symbols.o", source, "-c")


def many_libraries(bench: Bench) -> list[Path]:
    first = compile_c(bench, "plugin.so", WORKLOADS / "plugin.cpp", "-shared", "-fPIC", "-lstdc++")
    return [Path(shutil.copy(first, first.with_stem(f"plugin{n}"))) for n in range(LIBRARIES)]


def cases(bench: Bench) -> list[Case]:
    loader = compile_c(bench, "loader", WORKLOADS / "loader.c", "-ldl")
    large = bench.build("start.cu", str(many_symbols(bench))).rename(bench.folder / "start-large")
    static = bench.build("start.cu")
    return [
        Case("no CUDA", [loader], 2),
        Case(f"{LIBRARIES} libraries", [loader, *many_libraries(bench)]),
        Case("static cudart", [static], 20),
        Case(f"and {SYMBOLS:,} symbols", [large], 20),
        Case("and a first launch", [static, "launch"], 20),
    ]


def measure(bench: Bench) -> None:
    print_heading("start-up: ms more than natively")
    order = [NATIVE, bench.checked()]
    for case in cases(bench):
        rounds = [play_round(bench, case.command, order) for _ in range(bench.rounds)]
        native = statistics.median(each for each, _ in rounds)
        added = mean_of([each for _, each in rounds])
        remark = f"; {verdict(added, case.limit_ms)}" if case.limit_ms else ""
        print_row(case.title, added.text("+.2f"), f"{native:.1f} natively{remark}")
