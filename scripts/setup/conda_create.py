"""Creates a conda environment on a machine that has no conda: PREFIX CHANNEL PACKAGE..."""

import asyncio
import os
import sys

import rattler


async def create(prefix: str, channel: str, packages: list[str]) -> None:
    machine = rattler.VirtualPackage.detect()
    # Given text, solve parses strictly, and refuses conda's NAME=VERSION=BUILD.
    specs = [rattler.MatchSpec(package, strict=False) for package in packages]
    records = await rattler.solve([channel], specs, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2], sys.argv[3:]))
    # A thread of rattler's may still call Python, and aborts the process if that is shutting down.
    os._exit(0)
