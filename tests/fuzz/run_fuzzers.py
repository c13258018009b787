"""Runs fuzzers one after another, each for some time. `make fuzz` builds them first."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAMES = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
SECONDS_AN_INPUT = 60
FIGURES = re.compile(r"^#(\d+)\s+DONE\s+cov: (\d+)", re.MULTILINE)


def run_fuzzer(folder, name, work, *flags):
    """Keeps new inputs in work/corpus, and one that fails in `work`."""
    (work / "corpus").mkdir(parents=True, exist_ok=True)
    # Given as folders, they would be read in the file system's order.
    seeds = [*sorted(folder.glob(f"seeds/{name}/*")), *sorted(HERE.glob(f"inputs/{name}/*"))]
    flags += (f"-seed_inputs={','.join(map(os.path.relpath, seeds))}",) if seeds else ()
    command = [folder / f"fuzz_{name}", f"-artifact_prefix={work}/", f"-timeout={SECONDS_AN_INPUT}"]
    return subprocess.run(
        [*command, *flags, work / "corpus"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


def without_progress(output):
    return re.sub(r"^(#\d+\s|INFO: |\tNEW_FUNC).*\n", "", output, flags=re.MULTILINE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each fuzzer")
    parser.add_argument("folder", type=Path, help="that holds the fuzzers and their seeds")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; default: all")
    arguments = parser.parse_args()
    if arguments.seconds < 1:
        parser.error("each fuzzer needs at least 1 second")
    for name in arguments.names:
        if name not in NAMES:
            parser.error(f"no fuzzer is called '{name}'; there are {', '.join(NAMES)}")
    failed = []
    for name in arguments.names or NAMES:
        work = arguments.folder / "found" / name
        flags = [f"-max_total_time={arguments.seconds}", "-entropic_scale_per_exec_time=1"]
        result = run_fuzzer(arguments.folder, name, work, *flags)
        if result.returncode == 0:
            runs, edges = map(int, FIGURES.findall(result.stdout)[-1])
            print(f"{name}: {runs:,} inputs reached {edges:,} edges", flush=True)
        else:
            print(f"{without_progress(result.stdout)}{name}: FAILED", flush=True)
            failed.append(name)
    if failed:
        sys.exit(f"failed: {' '.join(failed)}; the inputs are in {arguments.folder}/found")


if __name__ == "__main__":
    main()
