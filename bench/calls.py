"""The cost of the cheapest calls in tight loops, from one thread and from sixteen."""

from harness import BLOCKING, Bench
from turns import Limit, play, print_results

TURNS = 5
LIMITS = {
    ("launch", "fast"): Limit(1.15),
    ("launch_sync", "fast"): Limit(1.1),
    ("memcpy", "fast"): Limit(1.1),
    ("malloc_free_4k", "fast"): Limit(1.5),
    ("malloc_free_8m", "fast"): Limit(1.5),
    ("get_device", "fast"): Limit(30, in_added_ns=True),
    ("launch_16_threads", "fast"): Limit(1.2),
}


def measure(bench: Bench) -> None:
    others = [
        bench.checked("guard", mode="guard"),
        bench.checked("deep", mode="deep"),
        BLOCKING,
        *bench.sanitizers("memcheck"),
    ]
    variants = [
        (bench.checked(), bench.rounds),
        (bench.checked("fast, DUMP=off", dump="off"), bench.rounds),
        *((each, min(bench.rounds, 2)) for each in others),
    ]
    for source in "calls.cu", "threads.cu":
        results = play(bench, [bench.build(source), "--turns"], variants, TURNS)
        print_results(bench, source, results, LIMITS)
