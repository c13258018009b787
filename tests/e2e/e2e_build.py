"""Builds the test programs, each once for all of pytest's workers."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ON_GPU = os.environ.get("TEST_ON_GPU") == "1"
ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().with_name("programs")
ARCHITECTURE = "-arch=native" if ON_GPU else "-arch=sm_90"
CUDARTS = ["static", "shared"]

needs_gpu = pytest.mark.skipif(not ON_GPU, reason="needs a GPU")
needs_simulator = pytest.mark.skipif(ON_GPU, reason="needs the simulator")


def run_tool(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is missing")
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=600)
    assert done.returncode == 0, f"{' '.join(words)}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def linking_to(library):
    """The flags for nvcc that link a shared library, and find it again at run time."""
    folder, name = library.parent, library.stem.removeprefix("lib")
    return ["-Xlinker", f"--no-as-needed,-rpath,{folder}", f"-L{folder}", f"-l{name}"]


class Toolkit:
    """The folders that nvcc takes CUDA's headers and libraries from."""

    def __init__(self):
        plan = run_tool("nvcc", "--dryrun", "-E", "-x", "cu", os.devnull)
        self.include_flags = [f"-I{folder}" for folder in re.findall(r'"-I([^"]+)"', plan)[:1]]
        folders = dict.fromkeys(re.findall(r'"-L([^"]+)"', plan))
        self.link_folders = [Path(folder) for folder in folders]
        self.run_folders = [folder for folder in self.link_folders if folder.name != "stubs"]


class Builder:
    def __init__(self, folder, include_flags, cuda_folders):
        self.folder = folder
        self.include_flags = include_flags
        self.link_flags = [f"-L{path}" for path in cuda_folders]

    def make(self, name, *command):
        """Runs `command -o FILE`, unless some worker already has, and returns FILE."""
        key = hashlib.sha256("\0".join(map(str, (name, *command))).encode()).hexdigest()[:16]
        folder = self.folder / key
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / ".lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / ".done").exists():
                run_tool(*command, "-o", folder / name)
                (folder / ".done").touch()
        return folder / name

    def compile(self, source, *flags):
        """`source` is absolute, or the name of a file in programs/."""
        source = PROGRAMS / source
        if source.suffix == ".cu":
            compiler = ["nvcc", "-lineinfo"]
            if not any(str(flag).startswith(("-arch", "-gencode")) for flag in flags):
                compiler.append(ARCHITECTURE)
        else:
            compiler = ["gcc" if source.suffix == ".c" else "g++", "-D_GNU_SOURCE", "-Wall"]
        command = [*compiler, "-g", *flags, *self.include_flags, "-c", source]
        return self.make(f"{source.stem}.o", *command)

    def link(self, name, *inputs, cudart="static"):
        flags = [ARCHITECTURE, "-cudart", cudart, *self.link_flags]
        return self.make(name, "nvcc", *flags, *inputs, "-lpthread")

    def cases(self, source, *link_flags, cudart="static", compile_flags=()):
        """The program that runs one of the cases in `source`, chosen by its first argument."""
        objects = self.compile("case.c"), self.compile(source, *compile_flags)
        return self.link(Path(source).stem, *objects, *link_flags, cudart=cudart)

    def plain(self, source, *flags):
        """A program with no CUDA library linked in."""
        return self.link(Path(source).stem, self.compile(source), *flags, cudart="none")

    def library(self, name, source, cudart, *flags):
        return self.link(name, "-shared", self.compile(source, "-fPIC"), *flags, cudart=cudart)
