"""Builds records and programs, and talks to the command."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
PATIENCE = 120


def run(*command, input=None, cwd=None, **variables):
    return subprocess.run(
        command,
        input=input or "",
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=PATIENCE,
    )


def tool(*command, cwd=None):
    result = run(*command, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return result.stdout


def compile_c(*arguments, cwd=None):
    tool(*os.environ.get("CC", "cc").split(), *arguments, cwd=cwd)


def line_of(source, marker):
    lines = source.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"// {marker}" in line)


def record(kind, message, **members):
    return {"version": 1, "type": kind, "pid": 7, "time": 1.5, "message": message, **members}


def finding(**members):
    basics = {"severity": "error", "id": "call-failed", "number": 1, "stack": [], "modules": []}
    return record("finding", members.pop("message", "it failed"), **{**basics, **members})


def build_id(path):
    found = re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))
    return {"build_id": found[1]} if found else {}


def captured_findings(program):
    """One raw finding for each stack that capture.c prints."""
    findings = []
    for line in tool(program).splitlines():
        call, *words = line.split("\t")
        paths = list(dict.fromkeys(words[::2]))
        stack = [{"module": paths.index(p), "offset": o} for p, o in zip(words[::2], words[1::2])]
        modules = [{"path": path, **build_id(path)} for path in paths]
        findings.append(finding(call={"name": call}, stack=stack, modules=modules))
    return findings


@dataclass
class Reply:
    fingerprint: str
    location: str
    text: str

    @property
    def record(self):
        return json.loads(self.text)


def request(raw, format="text", color=False, directory="/"):
    style = {"format": format, "color": color, "directory": str(directory)}
    return json.dumps({**raw, "render": style}).encode() + b"\n"


def read_reply(stream):
    header = re.fullmatch(rb"([0-9a-f]{16}) (\d+) (\d+)\n", stream.readline())
    assert header
    location, text = (stream.read(int(size)).decode() for size in header.groups()[1:])
    return Reply(header[1].decode(), location, text)
