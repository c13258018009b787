"""What every benchmark needs: the ways to run a program, and workloads built for this machine."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench" / "workloads"
TIME_LIMIT_S = 300

Command = Sequence[str | Path]


class BenchError(Exception):
    """A workload went wrong, so its time means nothing."""


@dataclass(frozen=True)
class Variant:
    """One way to run a program."""

    name: str
    variables: dict[str, str] = field(default_factory=dict)
    prefix: tuple[str, ...] = ()
    leaves_kernels_out: bool = False  # so a summary that names them is no failure


NATIVE = Variant("native")
BLOCKING = Variant("CUDA_LAUNCH_BLOCKING", {"CUDA_LAUNCH_BLOCKING": "1"})


@dataclass
class Bench:
    library: Path
    rounds: int
    folder: Path  # for scratch files
    simulator: Path | None  # None on a GPU

    def checked(self, name: str = "fast", **options: str) -> Variant:
        variables = {f"CUDACHECK_{option.upper()}": value for option, value in options.items()}
        return Variant(name, {"LD_PRELOAD": str(self.library), **variables})

    def sanitizers(self, *tools: str) -> list[Variant]:
        """Empty where compute-sanitizer cannot run."""
        if self.simulator or not shutil.which("compute-sanitizer"):
            return []
        return [Variant(tool, prefix=("compute-sanitizer", "--tool", tool)) for tool in tools]

    def environment(self, variant: Variant) -> dict[str, str]:
        ours = ("CUDACHECK_", "LD_PRELOAD", "CUDA_LAUNCH_BLOCKING")
        variables = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        if self.simulator:
            folders = [str(self.simulator), variables.get("LD_LIBRARY_PATH", "")]
            variables["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
        return {**variables, **variant.variables}

    def build(self, source: str, *flags: str) -> Path:
        """Compiles a file of bench/workloads with nvcc."""
        program = self.folder / Path(source).stem
        target = ["-arch=sm_90", f"-L{self.simulator}"] if self.simulator else ["-arch=native"]
        command = ["nvcc", "-O2", "-g", "-lineinfo", "-cudart", "static", *target, *flags]
        subprocess.run([*command, WORKLOADS / source, "-o", program], check=True)
        return program

    def run(self, command: Command, variant: Variant) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [*variant.prefix, *command],
            env=self.environment(variant),
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_S,
        )

    def output(self, command: Command, variant: Variant) -> str:
        """The standard output of a run that must be clean."""
        result = self.run(command, variant)
        require_clean(command, variant, result.returncode, result.stderr)
        return result.stdout


def require_clean(command: Command, variant: Variant, status: int, stderr: str) -> None:
    """A notice counts too: a kernel that went unchecked would flatter the figures."""
    allowed = stderr.count("cudacheck: summary: no errors") if variant.leaves_kernels_out else 0
    if status != 0 or stderr.count("cudacheck:") > allowed:
        what = " ".join(map(str, command))
        raise BenchError(f"{what} ({variant.name}) was not clean, status {status}:\n{stderr}")
