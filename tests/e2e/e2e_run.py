"""Runs a program with or without the library, and reads what was reported."""

import json
import os
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest
from e2e_build import ON_GPU

TIMEOUT = 300 if ON_GPU else 60
SANITIZER_PRELOAD = os.environ.get("TEST_SANITIZER_PRELOAD")  # set by `make sanitize`


def site_of(frame):
    return f"{Path(frame.get('file', '?')).name}:{frame.get('line')}"


def blamed(finding):
    return site_of(finding["stack"][0]) if finding.get("stack") else "no stack"


def cited(finding):
    return {blamed(place) for place in finding.get("related", [])}


@dataclass
class Run:
    pid: int
    status: int
    stdout: str
    stderr: str
    records: list[dict[str, Any]] = field(default_factory=list)

    @property
    def outcome(self):
        return self.status, self.stdout, self.stderr

    def of_type(self, name):
        return [record for record in self.records if record["type"] == name]

    def findings(self, *severities):
        return [each for each in self.of_type("finding") if each["severity"] in severities]

    @property
    def reports(self):
        return self.findings("error", "warning")

    @property
    def blames(self):
        """The id and frame #0 of each report, in order."""
        return [(report["id"], blamed(report)) for report in self.reports]

    @property
    def summary(self):
        (summary,) = self.of_type("summary")
        return summary

    def show(self):
        """Pytest prints this under a test that fails."""
        print(f"status {self.status}\n{self.stdout}{self.stderr}", end="")
        for record in self.records:
            print(json.dumps({key: value for key, value in record.items() if key != "modules"}))


class Runner:
    """Keyword arguments are environment variables, but for `json` and `text`, where they are
    cudacheck's options: `leaks=1` sets CUDACHECK_LEAKS."""

    def __init__(self, library, folder, variables):
        self.library = library
        self.folder = folder
        self.variables = variables

    def using(self, **variables):
        return Runner(self.library, self.folder, {**self.variables, **variables})

    def simulating(self, **switches):
        """`devices=2` sets SIM_DEVICES; tests/sim/README.md lists them. Skips the test on a GPU."""
        if ON_GPU:
            pytest.skip("needs the simulator")
        return self.using(**{f"SIM_{name.upper()}": value for name, value in switches.items()})

    def on_two_gpus(self, **switches):
        return self.simulating(devices=2, **switches).using(CUDA_VISIBLE_DEVICES="0,1")

    def start(self, *command, **variables):
        settings = {**self.variables, **variables}
        return subprocess.Popen(
            [str(word) for word in command],
            env={**os.environ, **{name: str(value) for name, value in settings.items()}},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        )

    def native(self, *command, **variables):
        return self._run(command, variables)

    def text(self, *command, **options):
        """Under the preload, with reports on standard error."""
        return self._run(command, self._preload(options))

    def json(self, *command, preload=True, **options):
        """Reports go to a file, so that standard error holds only what the program wrote."""
        log = self.folder / "findings.json"
        log.unlink(missing_ok=True)
        variables = self._preload({"format": "json", "log": log, **options})
        if not preload:
            del variables["LD_PRELOAD"]
        return self._run(command, variables, log)

    def _preload(self, options):
        variables = {f"CUDACHECK_{name.upper()}": value for name, value in options.items()}
        assert self.library.exists(), f"{self.library} is not built"
        preloaded = f"{self.library} {SANITIZER_PRELOAD}" if SANITIZER_PRELOAD else self.library
        return {"LD_PRELOAD": preloaded, **variables}

    def _run(self, command, variables, log=None):
        print("$", *(f"{k}={v}" for k, v in {**self.variables, **variables}.items()), *command)
        with self.start(*command, **variables) as process:
            try:
                stdout, stderr = process.communicate(timeout=TIMEOUT)
            except subprocess.TimeoutExpired as hang:
                os.killpg(process.pid, signal.SIGKILL)
                pytest.fail(f"still running, or holding its output open: {hang.stderr!r}")
        run = Run(process.pid, process.returncode, stdout, stderr)
        if log and log.exists():
            run.records = [json.loads(line) for line in log.read_bytes().splitlines()]
        run.show()
        return run
