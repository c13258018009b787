"""The helper's protocol, and the reports that it words."""

import json
import os
import random
import re
import socket
import subprocess

import pytest
from cli_tools import (
    PATIENCE,
    PROGRAMS,
    Reply,
    captured_findings,
    finding,
    line_of,
    read_reply,
    record,
    request,
)

FAILURE = Reply("0" * 16, "", "")
FIRST, SECOND, OUTER = (line_of(PROGRAMS / "twice.c", m) for m in ("first", "second", "outer"))
SOURCE = 'capture("cudaFree"), capture("cudaFree"); // first'


def full_finding(raw):
    arguments = [{"name": "dst", "value": "0x10"}, {"name": "count", "value": "8"}]
    return {
        **raw,
        "call": {"name": "cudaMemcpy", "arguments": arguments, "result": "cudaErrorInvalidValue"},
        "kernel": {"symbol": "_Z4fillPf"},
        "reason": "too large",
        "related": [{"label": "allocated here", "stack": raw["stack"]}],
        "hint": "try less",
    }


def test_report_has_every_part_in_order(ask, build_twice, tmp_path):
    [reply] = ask(full_finding(captured_findings(build_twice("-g"))[0]), directory=tmp_path)
    assert reply.location == f"src/twice.c:{FIRST}"
    assert reply.text.splitlines() == [
        "==7== cudacheck: error: call-failed: it failed",
        "  cudaMemcpy(dst=0x10, count=8) = cudaErrorInvalidValue",
        "  kernel: fill(float*)",
        "  driver: too large",
        f"    #0 inner src/twice.c:{FIRST}",
        f"{FIRST:11} | {SOURCE}",
        f"    #1 main src/twice.c:{OUTER}",
        "  allocated here:",
        f"    #0 inner src/twice.c:{FIRST}",
        f"    #1 main src/twice.c:{OUTER}",
        "  hint: try less",
    ]


def test_json_is_the_record_with_names_and_lines(ask, build_twice, tmp_path):
    raw = {**full_finding(captured_findings(build_twice("-g"))[0]), "time": 1766661163.123456}
    [reply] = ask(raw, format="json", color=True, directory=tmp_path)
    place = {**raw["stack"][1], "file": str(tmp_path / "src/twice.c")}
    inner = {**place, "function": "inner", "line": FIRST, "inlined": True}
    outer = {**place, "function": "main", "line": OUTER}
    raw["stack"] = [{**inner, "source": SOURCE}, outer]
    raw["related"][0]["stack"] = [inner, outer]
    raw["kernel"]["name"] = "fill(float*)"
    assert reply.record == raw
    assert reply.text.count("\n") == 1
    assert "1766661163.123456," in reply.text


def test_fingerprint_goes_by_id_call_and_lines(ask, build_twice):
    one, unrolled, next_line = captured_findings(build_twice("-g"))
    assert one["stack"] != unrolled["stack"]
    same = [one, unrolled, {**one, "message": "other", "number": 9}]
    different = [one, next_line, {**one, "id": "leak"}, {**one, "call": {"name": "cuMemFree"}}]
    assert len({reply.fingerprint for reply in ask(*same)}) == 1
    assert len({reply.fingerprint for reply in ask(*different)}) == len(different)


def test_fingerprint_ignores_the_depth_of_recursion(ask):
    def at_lines(*lines):
        return finding(stack=[{"file": "/a.c", "line": line} for line in lines])

    same = [at_lines(1, *[2, 3] * depth, 9) for depth in (1, 2, 7)]
    assert len({reply.fingerprint for reply in ask(*same)}) == 1
    different = [same[0], at_lines(1, 2, 3, 2, 4, 9), at_lines(2, 1, 3, 9)]
    assert len({reply.fingerprint for reply in ask(*different)}) == len(different)


@pytest.mark.parametrize(
    "path",
    ["/opt/gcc/libstdc++.so.6", "/opt/libc.so.6", "/usr/lib64/libgomp.so.1", "/opt/libcublas.so"],
)
def test_no_advice_to_rebuild_a_library_of_the_system_or_nvidia(ask, path):
    raw = finding(stack=[{"module": 0, "offset": "0x1"}], modules=[{"path": path}])
    assert "no source lines" not in ask(raw)[0].text
    raw["modules"].append({"path": "/opt/libmine.so"})
    raw["stack"].append({"module": 1, "offset": "0x1"})
    assert "no source lines for libmine.so" in ask(raw)[0].text


def test_without_lines_gives_addresses_and_names_the_flag_once(ask, build_twice):
    program = build_twice()
    raws = captured_findings(program)
    replies = ask(*raws)
    assert replies[0].location == f"{program}+{raws[0]['stack'][1]['offset']}"
    assert f"    #0 main {replies[0].location} (build id " in replies[0].text
    assert [reply.text.count("build it with -g") for reply in replies] == [1, 0, 0]
    assert len({reply.fingerprint for reply in replies}) == 3


def test_rebuilt_program_gives_no_wrong_line(ask, build_twice):
    raw = captured_findings(build_twice("-g"))[0]
    build_twice("-g", "-O2")
    [reply] = ask(raw)
    assert "twice.c" not in reply.text
    assert "my app: the file is gone or was rebuilt" in reply.text


def test_module_and_source_names_need_not_be_utf8(ask, build_twice, tmp_path):
    program = build_twice("-g", source=os.fsdecode(b"caf\xe9.c"))
    raw = captured_findings(program)[0]
    moved = program.rename(tmp_path / os.fsdecode(b"app\xff"))
    raw["modules"][1].update(path="app\ufffd", path_hex=os.fsencode(moved).hex())
    assert ask(raw, directory=tmp_path)[0].location == rf"caf\xe9.c:{FIRST}"
    frame = ask(raw, format="json")[0].record["stack"][0]
    assert (frame["file"], frame["source"]) == (f"{tmp_path}/caf\ufffd.c", SOURCE)


@pytest.mark.parametrize(
    ("file", "shown"),
    [
        ("project/a.cu", "a.cu"),
        ("link/a.cu", "a.cu"),
        ("project/build/../a.cu", "a.cu"),
        ("project-2/a.cu", "{root}/project-2/a.cu"),
    ],
)
def test_paths_are_relative_only_inside_the_directory(ask, tmp_path, file, shown):
    (tmp_path / "project/build").mkdir(parents=True)
    (tmp_path / "project/a.cu").touch()
    (tmp_path / "link").symlink_to("project")
    raw = finding(stack=[{"file": f"{tmp_path}/{file}", "line": 3}])
    [reply] = ask(raw, directory=tmp_path / "project")
    assert reply.location == shown.format(root=tmp_path) + ":3"


@pytest.mark.parametrize(
    ("content", "line", "quoted"),
    [
        (b"\xef\xbb\xbf\tfirst();\r\nsecond();\r\n", 1, "first();"),
        (b"one\nlast();", 2, "last();"),
        (b"f(); // \x1b[2J caf\xe9\n", 1, r"f(); // \x1b[2J caf\xe9"),
        (b"x" * 5000, 1, "x" * 200 + "..."),
        (b"one\n", 2, None),
    ],
    ids=["windows", "no-newline", "control-codes", "long", "past-the-end"],
)
def test_source_line(ask, tmp_path, content, line, quoted):
    (tmp_path / "a.cu").write_bytes(content)
    [reply] = ask(finding(stack=[{"file": "a.cu", "line": line}]), directory=tmp_path)
    assert reply.text.splitlines()[2:] == ([f"{line:11} | {quoted}"] if quoted else [])


def test_source_that_is_a_pipe_is_not_read(ask, tmp_path):
    os.mkfifo(tmp_path / "a.cu")
    [reply] = ask(finding(stack=[{"file": "a.cu", "line": 1}]), directory=tmp_path)
    assert reply.text.endswith("    #0 a.cu:1\n")


def test_control_codes_are_harmless_everywhere(ask):
    text = "é\x1b]0;x\x07\n\x9b\u202e"
    stack = [
        {"function": text, "file": text, "line": 1, "source": text},
        {"module": 0, "offset": "1"},
    ]
    raw = finding(
        **dict.fromkeys(["message", "id", "severity", "reason", "hint"], text),
        call={"name": text, "arguments": [{"name": text, "value": text}], "result": text},
        kernel={"symbol": text},
        stack=stack,
        related=[{"label": text, "stack": []}],
        modules=[{"path": text}],
    )
    [reply] = ask(raw)
    assert reply.text.count(r"é\x1b]0;x\x07\x0a\xc2\x9b\xe2\x80\xae") == 15
    assert (reply.location + reply.text.replace("\n", "")).isprintable()
    [as_json] = ask(raw, format="json")
    assert as_json.text.isascii()
    assert as_json.record["message"] == text


def test_colour_only_adds_codes(ask, build_twice):
    raw = full_finding(captured_findings(build_twice("-g"))[0])
    [plain], [coloured] = ask(raw), ask(raw, color=True)
    assert "\x1b[1;31merror" in coloured.text
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured.text) == plain.text
    assert coloured.location == plain.location


def test_bad_requests_fail_alone(ask):
    bad = [
        b"\n",
        b"[]\n",
        b'{"version":1\n',
        b"\xff\x00\n",
        b"[" * 100000 + b"\n",
        record("notice", "not a finding"),
        finding(version=2),
        finding(stack=[{"module": 0, "offset": "0x1"}]),
        finding(stack=[{"offset": "0xZ"}]),
        finding(related=[{"label": "no stack"}]),
    ]
    *failures, good = ask(*bad, finding(stack=[{"offset": "0x7f00"}]))
    assert failures == [FAILURE] * len(bad)
    assert good.text.endswith("    #0 0x7f00\n")


def damage(value, chance):
    if chance.random() < 0.02:
        return chance.choice([None, -1, 2**62, 0.5, "", "f" * 17, True, [], {}, [[]], [{}]])
    if isinstance(value, dict):
        return {k: damage(v, chance) for k, v in value.items() if chance.random() > 0.01}
    return [damage(item, chance) for item in value] if isinstance(value, list) else value


def test_every_damaged_request_gets_a_whole_reply(ask, build_twice):
    whole = json.loads(request(full_finding(captured_findings(build_twice("-g"))[0])))
    chance = random.Random(1)
    replies = ask(*(json.dumps(damage(whole, chance)).encode() + b"\n" for _ in range(1000)))
    served = [reply for reply in replies if reply != FAILURE]
    assert 0 < len(served) < len(replies)
    assert all(reply.text.startswith("==") and reply.text.endswith("\n") for reply in served)


def test_helper_lets_go_of_the_program_and_ends_with_it(command):
    ours, theirs = socket.socketpair()
    reader, writer = os.pipe()
    with theirs:
        helper = subprocess.Popen(
            [command, "helper"], stdin=theirs, stdout=theirs, stderr=writer, pass_fds=[writer]
        )
    os.close(writer)
    ours.settimeout(PATIENCE)
    with ours, ours.makefile("rb") as replies, open(reader, "rb") as pipe:
        ours.sendall(request(finding()))
        assert read_reply(replies).text == "==7== cudacheck: error: call-failed: it failed\n"
        os.set_blocking(reader, False)
        assert pipe.read() == b""
        assert os.getsid(helper.pid) == helper.pid
    assert helper.wait(PATIENCE) == 0
