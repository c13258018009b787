"""Runs each C program in tests/unit, which passes by exiting with 0."""

import subprocess
from pathlib import Path

import pytest

NAMES = sorted(source.stem for source in (Path(__file__).parent / "unit").glob("test_*.c"))


@pytest.mark.parametrize("name", NAMES)
def test_unit(name, build_folder, tmp_path):
    program = build_folder / "unit" / name
    assert program.exists(), f"{program} is not built; run `make unit-tests`"
    result = subprocess.run(
        [program], cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=600
    )
    assert result.returncode == 0, result.stdout + result.stderr
