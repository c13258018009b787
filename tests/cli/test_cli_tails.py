"""A function that ends in a CUDA call is still frame #0 after optimization."""

import json
import shutil

import pytest
from cli_tools import PROGRAMS, captured_findings, line_of, run, tool

SOURCE = PROGRAMS / "tails.cu"
FUNCTIONS = ["release", "reserve", "launch", "instantiate"]

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")


@pytest.fixture(scope="module")
def program(link_wrapped, tmp_path_factory):
    return link_wrapped(SOURCE, "-g -O2", tmp_path_factory.mktemp("tails") / "tails")


def test_live(ask, program):
    stacks = [reply.record["stack"] for reply in ask(*captured_findings(program), format="json")]
    assert [(top["line"], top["tail_call"], caller["function"]) for top, caller in stacks] == [
        (line_of(SOURCE, name), True, "main") for name in FUNCTIONS
    ]


@pytest.mark.parametrize("format", ["text", "json"])
def test_saved_log_gains_the_frame_once(ask, command, program, tmp_path, format):
    freeing, allocating, *_ = captured_findings(program)
    assert freeing["modules"] == allocating["modules"]
    freeing["related"] = [{"label": "allocated here", "stack": allocating["stack"]}]
    expected = ask(freeing, format=format)[0].text
    assert "release(" in expected
    assert "reserve(" in expected

    stripped = tmp_path / program.name
    tool("strip", program, "-o", stripped)
    moved = json.loads(json.dumps(freeing).replace(str(program), str(stripped)))
    log = ask(moved, format=format)[0].text
    assert "release(" not in log
    for _ in range(2):
        flags = ["--binary", program, "--format", format]
        log = run(command, "symbolize", *flags, input=log, cwd="/").stdout
        assert log.count("release(") == expected.count("release(")
        assert log.count("reserve(") == expected.count("reserve(")
