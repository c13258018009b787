"""The cost inside kernels, under each mode and beside compute-sanitizer's tools."""

from figures import print_heading
from harness import BLOCKING, Bench
from turns import Limit, play, print_results

TURNS = 3
LIMITS = {"fast": Limit(1.05), "guard": Limit(1.05), "coverage": Limit(1.5), "deep": Limit(2)}


def measure(bench: Bench) -> None:
    if bench.simulator:
        print_heading("kernels.cu is left out: the simulator does not run kernels")
        return
    ours = [
        bench.checked(),
        bench.checked("guard", mode="guard"),
        bench.checked("coverage", coverage=str(bench.folder / "kernels.info")),
        bench.checked("deep", mode="deep"),
        bench.checked("deep, all checks", mode="deep", deep_checks="all"),
        BLOCKING,
    ]
    variants = [
        *((each, min(bench.rounds, 3)) for each in ours),
        *((each, 1) for each in bench.sanitizers("memcheck", "initcheck", "racecheck")),
    ]
    results = play(bench, [bench.build("kernels.cu"), "--turns"], variants, TURNS)
    limits = {(work, name): limit for work in results for name, limit in LIMITS.items()}
    print_results(bench, "kernels.cu", results, limits)
