"""The reports of faults and hangs."""

import json

import pytest
from cli_tools import captured_findings, finding, run, tool

CALL = {"name": "cudaDeviceSynchronize", "result": "cudaErrorIllegalAddress"}
GPU = {"uuid": "GPU-12ab", "pci": "0000:3b:00.0", "time": 86400.5}
DEVICE = {
    "stack": [
        {"function": "put(float*)", "file": "/k.cu", "line": 3, "inlined": True, "source": "*p=1;"},
        {"function": "fill(float*)", "file": "/k.cu", "line": 8},
    ],
    "block": [3, 0, 0],
    "warp": 1,
    "threads": [[32, 0, 0], [63, 0, 0]],
    "warps": 3,
    "exception": "illegal address",
    "has_lines": True,
}


def at(line):
    return [{"function": "main", "file": "/k.cu", "line": line}]


def fault(**members):
    whole = {
        "id": "gpu-fault",
        "call": CALL,
        "kernel": {"symbol": "_Z4fillPf"},
        "launch": {"grid": [8, 1, 1], "block": [64, 1, 1]},
        "device": DEVICE,
        "gpu": GPU,
        "stack": at(20),
        "details": ["argument 1 is null"],
        "related": [{"label": "allocated here", "stack": at(15)}],
        "hint": "check it",
        **members,
    }
    return finding(**{name: value for name, value in whole.items() if value is not None})


def test_report_has_every_part_in_order(ask):
    [reply] = ask(fault(), directory="/missing")
    assert reply.text.splitlines() == [
        "==7== cudacheck: error: gpu-fault: it failed",
        "  kernel: fill(float*), grid (8,1,1), block (64,1,1)",
        "  illegal address in block (3,0,0), warp 1 (threads (32,0,0) to (63,0,0))"
        " and 2 other warps:",
        "    #0 put(float*) /k.cu:3",
        "          3 | *p=1;",
        "    #1 fill(float*) /k.cu:8",
        "  launched here:",
        "    #0 main /k.cu:20",
        "  argument 1 is null",
        "  allocated here:",
        "    #0 main /k.cu:15",
        "  surfaced in cudaDeviceSynchronize() = cudaErrorIllegalAddress",
        "  on GPU-12ab, PCI 0000:3b:00.0, at 1970-01-02 00:00:00 UTC",
        "  hint: check it",
    ]


def test_without_a_launch_the_stack_goes_with_the_call(ask):
    [reply] = ask(fault(launch=None, kernel=None, device=None, related=[], gpu={}))
    assert reply.text.splitlines()[1:] == [
        "  argument 1 is null",
        "  surfaced in cudaDeviceSynchronize() = cudaErrorIllegalAddress",
        "    #0 main /k.cu:20",
        "  on a GPU",
        "  hint: check it",
    ]


def test_hang_without_lines_or_a_host_stack(ask):
    device = {"stack": [{"function": "spin"}], "block": [0, 0, 0], "has_lines": False}
    [reply] = ask(fault(id="gpu-hang", device=device, stack=[], call={"name": "cudaFree"}))
    assert "  running in block (0,0,0):\n    #0 spin\n" in reply.text
    assert "-lineinfo" in reply.text
    assert "  the host waits in cudaFree()\n" in reply.text
    assert "launched here" not in reply.text


def test_details_come_between_the_stacks_of_any_finding(ask):
    related = [{"label": f"place {number}", "stack": at(number + 1)} for number in range(24)]
    [reply] = ask(finding(stack=at(30), details=["one", "two\n\x1b"], related=related))
    lines = reply.text.splitlines()
    assert lines[1:5] == ["    #0 main /k.cu:30", "  one", r"  two\x0a\x1b", "  place 0:"]
    assert lines[-2:] == ["  place 23:", "    #0 main /k.cu:24"]


def test_fingerprint_goes_by_device_line_and_not_by_warp(ask):
    same = [fault(), fault(device={**DEVICE, "block": [1, 0, 0]}, gpu={"time": 5})]
    different = [fault(), *(fault(device={"stack": at(line)}) for line in (3, 4))]
    assert len({reply.fingerprint for reply in ask(*same)}) == 1
    assert len({reply.fingerprint for reply in ask(*different)}) == len(different)


def test_host_stub_is_folded_whichever_call_met_the_error(ask):
    stack = [{"function": "fill(float*)", "file": "/k.cu", "line": 6}, *at(20)]
    replies = ask(*(fault(stack=stack, call=call) for call in (None, {"name": "cuMemFree"})))
    assert [reply.location for reply in replies] == ["/k.cu:20"] * 2


@pytest.mark.parametrize("members", [{}, {"launch": None}], ids=["launch", "no-launch"])
def test_saved_logs_get_the_live_report(ask, build_twice, command, tmp_path, members):
    program = build_twice("-g")
    captured = captured_findings(program)[0]
    raw = fault(stack=captured["stack"], modules=captured["modules"], **members)
    report = ask(raw, directory=tmp_path)[0].text
    assert report.count(" | ") == 2
    binary = program.rename(tmp_path / "my app.full")
    tool("strip", binary, "-o", program)
    for log in (json.dumps(raw), ask(raw, format="json")[0].text, ask(raw)[0].text):
        result = run(command, "symbolize", "--binary", binary, input=log, cwd=tmp_path)
        assert (result.stdout, result.stderr) == (report, "")


@pytest.mark.parametrize(
    ("members", "name"),
    [
        ({"details": [1]}, "details"),
        ({"launch": {"grid": [1, 1], "block": [1, 1, 1]}}, "grid"),
        ({"device": {"block": [0, 0, 0]}}, "stack"),
        ({"gpu": "0"}, "gpu"),
    ],
)
def test_bad_member_is_named(command, members, name):
    result = run(command, "symbolize", input=json.dumps(fault(**members)))
    assert result.returncode == 1
    assert f'"{name}"' in result.stderr
