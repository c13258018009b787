#!/usr/bin/env python3
"""Writes the core dumps of faults.cu again. Needs nvcc, a GPU, and driver 555 or later.

Usage: regenerate.py [FOLDER [NVCC_FLAG...]]    by default, this folder and -lineinfo
"""

import lzma
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
FAULTS = ["inlined", "called", "misaligned", "shared", "local", "asserts", "traps"]
FAULTS += ["recursion", "jumps", "prints", "spins+called"]
HANGS = ["spins", "spins+waits"]
SKIPPED = ["nonrelocated_elf_images", "global_memory", "shared_memory", "local_memory"]
SKIPPED += ["constbank_memory"]
RELOCATED_CUBIN = 0x80000007
PATIENCE = 30


def without_driver_code(dump):
    """Blanks the driver's own cubins, which are not ours to publish."""
    (table,) = struct.unpack_from("<Q", dump, 0x28)
    (count,) = struct.unpack_from("<H", dump, 0x3C)
    for index in range(count):
        kind, offset, size = struct.unpack_from("<4xI16xQQ", dump, table + 64 * index)
        if kind == RELOCATED_CUBIN and b"_Z7inlinedPfl" not in dump[offset : offset + size]:
            dump[offset : offset + size] = bytes(size)
    return dump


def take_dump(program, name):
    dump, pipe = program.with_name(f"{name}.core"), program.with_name(f"{name}.pipe")
    environment = {
        **os.environ,
        "CUDA_ENABLE_COREDUMP_ON_EXCEPTION": "1",
        "CUDA_ENABLE_USER_TRIGGERED_COREDUMP": "1",
        "CUDA_COREDUMP_GENERATION_FLAGS": ",".join(f"skip_{part}" for part in SKIPPED),
        "CUDA_COREDUMP_FILE": str(dump),
        "CUDA_COREDUMP_PIPE": str(pipe),
    }
    with subprocess.Popen(
        ["timeout", "-sKILL", str(PATIENCE), program, *name.split("+")],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        if name in HANGS and process.stdout and process.stdout.readline():
            time.sleep(0.5)
            with open(os.open(pipe, os.O_RDWR), "wb", buffering=0) as trigger:
                trigger.write(b"1")
                process.wait()
        process.wait()
    return bytearray(dump.read_bytes())


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else HERE
    folder.mkdir(parents=True, exist_ok=True)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "faults")
        flags = sys.argv[2:] or ["-lineinfo"]
        subprocess.run(
            ["nvcc", "-arch=native", *flags, HERE / "faults.cu", "-o", program], check=True
        )
        for name in FAULTS + HANGS:
            try:
                dump = without_driver_code(take_dump(program, name))
                (folder / f"{name}.core.xz").write_bytes(lzma.compress(dump))
            except (OSError, struct.error) as error:
                failed.append(f"no whole dump of {name}: {error}")
    return "\n".join(failed) or 0


if __name__ == "__main__":
    sys.exit(main())
