"""SUPPRESSIONS: what rules match, how files are read, and generating and listing rules."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from e2e_expect import program_expectation
from e2e_manual import SECTIONS
from e2e_run import TIMEOUT

(CHOOSES,) = program_expectation("ci.cu").sites("chooses")
DEVICE, COPY = "invalid-device", "copy-out-of-bounds"


@pytest.fixture
def program(build):
    return build.cases("ci.cu")


@pytest.fixture
def with_rules(run, tmp_path):
    def with_rules(rules, *command, **options):
        (tmp_path / "my rules").write_bytes(rules if isinstance(rules, bytes) else rules.encode())
        return run.json(*command, suppressions="my rules", **options)

    return with_rules


def ids(checked):
    return [report["id"] for report in checked.reports]


def notices(checked):
    return [notice["message"] for notice in checked.of_type("notice")]


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("invalid-device:choose", [COPY]),
        ("invalid-device:two_bugs", [COPY]),
        ("invalid-device:upload", [DEVICE, COPY]),
        ("leak:choose", [DEVICE, COPY]),
        ("call-failed:cudaSetDevice", [COPY]),
        ("call-failed:*", [COPY]),
        ("copy-*:main", [DEVICE]),
        ("*:cudaErrorInvalidValue", [DEVICE]),
        ("*:*", []),
        ("id:bounds", [DEVICE]),
        ("call:cudaMemcpy", [DEVICE]),
        ("call:upload", [DEVICE, COPY]),
        ("fun:^legacy::choose$", [COPY]),
        ("function:^legacy::choose(int)$", [COPY]),
        ("function:leg*ose", [COPY]),
        ("function:^choose", [DEVICE, COPY]),
        ("function:choos$", [DEVICE, COPY]),
        ("function:ch?ose", [DEVICE, COPY]),
        ("function:Choose", [DEVICE, COPY]),
        ("src:programs/ci.cu", []),
        (f"file:^{CHOOSES}$", [COPY]),
        ("function:two_bugs && call:cudaMemcpy", [DEVICE]),
        ("function:two_bugs&&call:cudaMemcpy", [DEVICE]),
        ("function:two_bugs\t&&*:cudaMemcpy", [DEVICE]),
        ("function:take(T&&, file::Mode&&)", [DEVICE, COPY]),
        (" Invalid_Device : 'choose'\t# known", [COPY]),
        ("\xa0fun:\xa0two_bugs\xa0&&\xa0\xa0call:cudaMemcpy\xa0# copied\n\xa0", [DEVICE]),
        ('fun:"two_bugs" && call:"cudaMemcpy"', [DEVICE]),
        ("# *:*", [DEVICE, COPY]),
    ],
    ids=str,
)
def test_what_a_rule_matches(with_rules, program, rule, left):
    checked = with_rules(rule, program, "two_bugs", summary=1)
    assert (ids(checked), notices(checked)) == (left, [])
    assert checked.summary["suppressed"] == 2 - len(left)
    assert f"counted {len(left)}\n" in checked.stdout


@pytest.mark.parametrize("rule", ["*:libplugin.so", "called_from_lib:^libplugin.so$"])
def test_rule_for_a_library(build, with_rules, program, rule):
    loader = build.cases("loader.c", "-ldl", cudart="none")
    plugin = build.library("libplugin.so", "plugin.c", "static")
    assert ids(with_rules("", loader, "plugin_probes", plugin)) == [DEVICE]
    assert with_rules(rule, loader, "plugin_probes", plugin).records == []
    assert ids(with_rules(rule, program, "bad_device")) == [DEVICE]


def test_rule_matches_a_frame_that_folding_hides(with_rules, program):
    (report,) = with_rules("", program, "two_kernels_overrun_one_site").reports
    assert not any("__device_stub" in frame["function"] for frame in report["stack"])
    assert ids(with_rules("fun:__device_stub", program, "two_kernels_overrun_one_site")) == []


@pytest.mark.parametrize(
    ("case", "rule", "left"),
    [
        ("one_stack_two_kernels", "kernel:first_kernel", "second_kernel"),
        ("one_stack_two_kernels", "launch-limit:_Z13second", "first_kernel"),
        ("two_kernels_overrun_one_site", "kernel:^sim_store$", "sim_store_too"),
    ],
)
def test_rule_for_one_kernel_leaves_the_other(with_rules, program, case, rule, left):
    (report,) = with_rules(rule, program, case).reports
    assert report["kernel"]["name"].startswith(left)


def test_leak(with_rules, scenarios):
    checked = with_rules("leak:leaks", scenarios, "leaks", leaks=1, exit_code=9)
    assert (checked.status, checked.records) == (0, [])


def test_suppressed_finding_has_no_effect(run, with_rules, scenarios):
    checked = with_rules("id:*", scenarios, "million_repeats", on_error="abort", exit_code=9)
    assert (checked.outcome, checked.records) == ((0, "done\n", ""), [])


def test_notes_are_quiet(with_rules, scenarios):
    assert with_rules("", scenarios, "null_from_reported_failure").findings("note")
    checked = with_rules("out-of-memory:*", scenarios, "null_from_reported_failure", summary=1)
    assert checked.records == [checked.summary]
    assert checked.summary["message"].startswith("no errors, 1 suppressed in ")


@pytest.mark.parametrize("rule", ["gpu-fault:sim_load", "file:played.cuh"])
def test_fault_and_its_follow_ons_are_quiet(build, with_rules, rule):
    faults = build.cases("faults.cu", "-lcuda")
    checked = with_rules(rule, faults, "among_innocents", summary=1)
    assert not checked.of_type("finding")
    assert (checked.summary["suppressed"], checked.summary["follow_on"]) == (1, 0)


@pytest.mark.parametrize("newline", ["\r\n", "\r"], ids=repr)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_files_as_editors_save_them(with_rules, program, encoding, newline):
    text = newline.join(["CALL:cudaSetDevice$", "", "# café", "oops", ""])
    checked = with_rules(text.encode(encoding), program, "two_bugs")
    assert ids(checked) == [COPY]
    assert [re.search(r"my rules:\d+", line)[0] for line in notices(checked)] == ["my rules:4"]


BAD_LINES = {
    "choose": "has no colon",
    "leek:choose": 'unknown kind "leek"; did you mean leak?',
    "signal:choose": "expected a finding's id",
    "leak:": "no pattern",
    ":choose": "no kind",
    "id:dooble-free": "did you mean double-free?",
    "call:x && y": '"y" has no colon',
    'fun:"upload && call:cudaMemcpy"': "is not closed; quote each pattern alone",
    "fun:" + "x" * 20000: "at most 16384 bytes",
    "\x1b[2J": '"?[2J"',
}


def test_each_bad_line_is_named_once_and_the_others_apply(with_rules, program, tmp_path):
    rules = "\n".join([*BAD_LINES, "call:cudaSetDevice"])
    script = '"$0" bad_device; "$0" bad_device; "$0" bad_device fixed'
    checked = with_rules(rules, "sh", "-c", script, program)
    assert (checked.status, checked.reports) == (0, [])
    for number, (said, cause) in enumerate(zip(notices(checked), BAD_LINES.values(), strict=True)):
        assert said.startswith(f"{tmp_path}/my rules:{number + 1}: ") and cause in said


def test_bad_line_in_a_clean_run_under_the_command(run, command, program, tmp_path):
    (tmp_path / "rules").write_text("\nleek:x\n")
    checked = run.native(command, "--suppressions=rules", program, "bad_device", "fixed")
    assert (checked.status, checked.stderr.count("rules:2: ")) == (0, 1)


def test_every_id_in_the_manual_is_a_kind(with_rules):
    listed = list(SECTIONS)
    checked = with_rules("".join(f"{each}:x\n" for each in [*listed, "other"]), "true")
    assert len(listed) > 20 and ['"other"' in line for line in notices(checked)] == [True]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("absent", "No such file"), (".", "Is a directory"), ("/bin/sh", "not text")],
)
def test_file_that_cannot_be_read(run, command, program, path, cause):
    refused = run.native(command, f"--suppressions={path}", program, "bad_device")
    assert (refused.status, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
    checked = run.json(program, "bad_device", suppressions=path)
    assert cause in refused.stderr and cause in notices(checked)[0] and ids(checked) == [DEVICE]


CHANGES_FOLDER = "import subprocess, sys; subprocess.run(sys.argv[1:], cwd='/')"


@pytest.mark.parametrize(
    "parent",
    [
        [],
        ["sh", "-c", 'cd /; "$0" "$1"'],
        ["bash", "-c", 'cd /; "$0" "$1"'],
        [sys.executable, "-c", CHANGES_FOLDER],
    ],
    ids=["itself", "sh", "bash", "python"],
)
def test_relative_path_outlasts_a_change_of_folder(with_rules, program, parent):
    checked = with_rules("fun:choose", *parent, program, "after_changing_folder", exit_code=9)
    assert (checked.outcome, checked.records) == ((0, "done\n", ""), [])


def test_without_the_helper_no_rule_applies(run, library, program, tmp_path):
    (tmp_path / "lib").mkdir()
    shutil.copy(library, tmp_path / "lib")
    for name in ("cudacheck", "bundled"):
        if (library.parent / name).is_dir():
            shutil.copytree(library.parent / name, tmp_path / "lib" / name)
    (tmp_path / "rules").write_text("*:*")
    lonely = run.using(LD_PRELOAD=tmp_path / "lib" / library.name)
    checked = lonely.json(program, "bad_device", preload=False, suppressions="rules")
    assert ids(checked) == [DEVICE] and "no suppressions are applied" in notices(checked)[0]


def test_generated_rules_silence_just_those_reports(run, program, tmp_path):
    script = 'cd /; for i in 1 2 3 4 5 6; do "$0" neighbours & done; wait'
    (tmp_path / "rules").write_text("leak:mine")
    assert len(run.json("sh", "-c", script, program, generate_suppressions="rules").reports) == 12
    lines = (tmp_path / "rules").read_text().splitlines()
    assert lines[0] == "leak:mine" and sum(line.startswith(DEVICE) for line in lines) == 2
    assert run.json(program, "neighbours", suppressions="rules").records == []
    checked = run.json(program, "neighbours", "more", suppressions="rules")
    (new,) = program_expectation("ci.cu").sites("new")
    assert checked.blames == [(DEVICE, new), (DEVICE, CHOOSES)]


@pytest.mark.parametrize(
    ("source", "flags", "case"),
    [
        ("faults.cu", ["-lcuda"], "among_innocents"),
        ("scenarios.c", [], "leaks"),
        ("scenarios.c", ["-Xlinker", "-s"], "overrun"),
        ("ci.cu", [], "one_stack_two_kernels"),
    ],
    ids=str,
)
def test_generated_rules_hold_in_the_next_run(build, run, source, flags, case):
    command = build.cases(source, *flags), case
    assert run.json(*command, leaks=1, generate_suppressions="rules").reports
    checked = run.json(*command, leaks=1, suppressions="rules", unused_suppressions=1)
    assert not checked.reports and not any("suppression" in line for line in notices(checked))


def test_no_break_space_in_a_name_is_kept(run, with_rules, program, tmp_path):
    copy = tmp_path / "my\xa0app \xa0copy"
    subprocess.run(["objcopy", "--strip-debug", program, copy], check=True)
    assert ids(with_rules("library:my\xa0app", copy, "two_bugs")) == []
    assert ids(run.json(copy, "two_bugs", generate_suppressions="made")) == [DEVICE, COPY]
    assert ids(run.json(copy, "two_bugs", suppressions="made")) == []


def test_rules_are_not_generated_into_another_kind_of_file(run, command, tmp_path):
    before = "leak:mine\n".encode("utf-16")
    (tmp_path / "rules").write_bytes(before)
    refused = run.native(command, "--generate-suppressions=rules", "echo", "ran")
    assert (refused.status, refused.stdout) == (2, "") and "UTF-8" in refused.stderr
    assert (tmp_path / "rules").read_bytes() == before


RULES = "fun:upload\nleak:gone\nfun:choose\ncall:cudaSetDevice\n"


def test_unused_rules_of_one_process(with_rules, program, tmp_path):
    checked = with_rules(RULES, program, "two_bugs", unused_suppressions=1)
    assert notices(checked) == [
        f"{tmp_path}/my rules:2: unused suppression: leak:gone matched nothing"
    ]


def test_unused_rules_of_a_whole_run(with_rules, command, program, scenarios):
    rules = "fun:choose\nleak:gone\nfun:overrun\n"
    words = "sh", "-c", '"$0" killed; "$1" overrun; "$1" overrun fixed', program, scenarios
    checked = with_rules(
        rules, command, "--unused-suppressions", *words, preload=False, exit_code=9
    )
    (unused,) = notices(checked)
    assert "my rules:2: " in unused
    assert (checked.status, checked.records[-1]["suppressed"]) == (0, 2)


def test_rules_match_python_frames(command, tmp_path):
    (tmp_path / "rules").write_text("fun:^step$\nfile:^train.py:7$\nfile:^train.py:8$\nlib:train\n")
    frame = {"function": "step", "file": "/src/train.py", "line": 7, "language": "python"}
    finding = {"version": 1, "type": "finding", "pid": 1, "message": "", "severity": "error"}
    finding |= {"id": "leak", "stack": [frame], "rules": {"apply": {"path": "rules"}}}
    reply = subprocess.check_output(
        [command, "helper"], input=json.dumps(finding), cwd=tmp_path, text=True, timeout=TIMEOUT
    )
    assert reply.endswith(" suppressed\n1,2")
