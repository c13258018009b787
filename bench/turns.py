"""Times a workload under several variants whose processes all stay alive and take short turns.

A host's speed drifts by more than checking costs, so a turn is compared only with the native one
beside it. Two processes differ too, by where their memory lies, so each variant has several.

A workload prints the names of its works on one line. Then it answers each name on its standard
input with the microseconds that one call of that work takes.
"""

import contextlib
import random
import statistics
import subprocess
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from figures import Estimate, mean_of, print_heading, print_row, ratio_of, verdict
from harness import NATIVE, TIME_LIMIT_S, Bench, BenchError, Command, Variant, require_clean

# A process that needs this long for a call would take minutes over all its turns.
SLOW_US = 200_000


class Player:
    def __init__(self, bench: Bench, command: Command, variant: Variant) -> None:
        self.command, self.variant = command, variant
        self.times: dict[str, list[float]] = defaultdict(list)
        self.stderr = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*variant.prefix, *command],
            env=bench.environment(variant),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.stderr,
            text=True,
        )

    def read(self) -> str:
        """Leaves out compute-sanitizer's own lines."""
        assert self.process.stdout
        deadline = threading.Timer(TIME_LIMIT_S, self.process.kill)
        deadline.start()
        try:
            answer = next((line for line in self.process.stdout if not line.startswith("=")), "")
        finally:
            deadline.cancel()
        if not answer:
            self.finish()
            raise BenchError(f"{self.command[0]} ({self.variant.name}) ended early")
        return answer

    def take_turn(self, work: str) -> None:
        times = self.times[work]
        if not times or times[0] < SLOW_US:
            print(work, file=self.process.stdin, flush=True)
            times.append(float(self.read()))

    def finish(self) -> None:
        self.process.communicate(timeout=TIME_LIMIT_S)
        self.stderr.seek(0)
        require_clean(self.command, self.variant, self.process.returncode, self.stderr.read())


@dataclass(frozen=True)
class Cost:
    ratio: Estimate
    added_ns: Estimate


@dataclass(frozen=True)
class Result:
    native_us: float
    costs: dict[str, Cost]  # by variant


@contextlib.contextmanager
def playing(bench: Bench, command: Command, variant: Variant) -> Iterator[Player]:
    player = Player(bench, command, variant)
    try:
        yield player
    finally:
        player.process.kill()
        player.process.wait()
        player.stderr.close()


def cost_of(pairs: Sequence[tuple[Player, Player]], work: str) -> Cost:
    turns = [list(zip(base.times[work], other.times[work], strict=False)) for base, other in pairs]
    ratios = [statistics.median(other / base for base, other in each) for each in turns]
    added = [statistics.median(other - base for base, other in each) * 1000 for each in turns]
    return Cost(ratio_of(ratios), mean_of(added))


def play(
    bench: Bench, command: Command, variants: Sequence[tuple[Variant, int]], turns: int
) -> dict[str, Result]:
    """Each variant comes with its number of processes. A table has one native process, and one of
    each variant that has not run out."""
    with contextlib.ExitStack() as stack:
        tables = [
            {
                variant.name: stack.enter_context(playing(bench, command, variant))
                for variant in [NATIVE, *(each for each, count in variants if count > number)]
            }
            for number in range(max(count for _, count in variants))
        ]
        players = [player for table in tables for player in table.values()]
        works, *_ = [player.read().split() for player in players]
        order = random.Random(0)
        for work in works * turns:
            for table in tables:
                for player in order.sample(list(table.values()), len(table)):
                    player.take_turn(work)
        for player in players:
            player.finish()
    natives = [table[NATIVE.name] for table in tables]
    pairs = {
        variant.name: [(table[NATIVE.name], table[variant.name]) for table in tables[:count]]
        for variant, count in variants
    }
    return {
        work: Result(
            statistics.median(time for native in natives for time in native.times[work]),
            {name: cost_of(each, work) for name, each in pairs.items()},
        )
        for work in works
    }


@dataclass(frozen=True)
class Limit:
    value: float
    in_added_ns: bool = False


def print_results(
    bench: Bench, title: str, results: Mapping[str, Result], limits: Mapping[tuple[str, str], Limit]
) -> None:
    """`limits` goes by work and variant. The simulator's calls cost next to nothing, so there only
    the added time means something."""
    for work, result in results.items():
        print_heading(f"{title}: {work}, {result.native_us:.3f} us natively")
        for name, cost in result.costs.items():
            added = f"{cost.added_ns.text('+,.0f')} ns"
            limit = limits.get((work, name))
            if bench.simulator:
                print_row(name, added)
            elif limit and limit.in_added_ns:
                print_row(name, added, verdict(cost.added_ns, limit.value))
            else:
                remark = verdict(cost.ratio, limit.value) if limit else ""
                print_row(name, cost.ratio.text(",.3f"), remark)
