"""Runs programs, reads ELF files, and knows the report that bad_device.c must get."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("bad_device.c")
BAD_LINE = 1 + SOURCE.read_text().partition("the bad call")[0].count("\n")


def run(*command, status=0, cwd=None, **variables):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is missing")
    environment = {**os.environ, "LC_ALL": "C", **{k: str(v) for k, v in variables.items()}}
    result = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def dynamic_entries(path, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", run("readelf", "-dW", path).stdout)


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def assert_blames_the_bad_call(result):
    assert result.stderr.count("cudacheck: error:") == 1, result.stderr
    assert re.search(rf"#0 main \S*bad_device\.c:{BAD_LINE}\b", result.stderr), result.stderr
    assert "errors: 1\n" in result.stdout
