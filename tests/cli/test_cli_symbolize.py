"""`cudacheck symbolize` on saved logs."""

import gzip
import json
import random

import pytest
from cli_tools import captured_findings, finding, record, run, tool


def lines_of(*records):
    return "".join(json.dumps(item, separators=(",", ":")) + "\n" for item in records)


def raw_text(raw):
    """A report as the library words it when it has no helper."""
    frames = ""
    for number, frame in enumerate(raw["stack"]):
        module = raw["modules"][frame["module"]]
        build = f" (build id {module['build_id']})" if "build_id" in module else ""
        frames += f"    #{number} {module['path']}+{frame['offset']}{build}\n"
    headline = "==7== cudacheck: error: call-failed: it failed\n"
    return f"{headline}  cudaFree()\n{frames}  freed here:\n{frames}"


class Saved:
    """The logs of a stripped program, and the report that its unstripped copy gives."""

    def __init__(self, ask, program):
        folder = program.parent
        raw = captured_findings(program)[0]
        raw["related"] = [{"label": "freed here", "stack": raw["stack"]}]
        self.report = ask(raw, directory=folder)[0].text
        self.record = ask(raw, format="json")[0].record
        self.binary = program.rename(folder / "my app.full")
        tool("strip", self.binary, "-o", program)
        self.logs = {
            "raw json": lines_of(raw),
            "raw text": raw_text(raw),
            "json": ask(raw, format="json")[0].text,
            "text": ask(raw)[0].text,
            "colour": ask(raw, color=True)[0].text,
        }
        assert "twice.c" in self.report
        assert not any("twice.c" in log for log in self.logs.values())


@pytest.fixture
def saved(ask, build_twice):
    return Saved(ask, build_twice("-g"))


@pytest.fixture
def symbolize(command, tmp_path):
    return lambda log, *flags: run(command, "symbolize", *flags, input=log, cwd=tmp_path)


def outcome(result):
    return result.returncode, result.stdout, result.stderr


@pytest.mark.parametrize("link", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_every_kind_of_log_gets_the_live_report(ask, build_twice, symbolize, link):
    saved = Saved(ask, build_twice("-g", link))
    for kind, log in saved.logs.items():
        assert outcome(symbolize(log, "--binary", saved.binary)) == (0, saved.report, ""), kind


def test_logs_saved_on_windows(saved, symbolize, tmp_path):
    for kind, log in saved.logs.items():
        (tmp_path / "log").write_bytes(log.replace("\n", "\r\n").rstrip().encode("utf-8-sig"))
        assert symbolize("", "log", f"--binary={saved.binary}").stdout == saved.report, kind


def test_binary_is_found_where_the_log_says(saved, symbolize, tmp_path):
    saved.binary.rename(tmp_path / "my app")
    assert symbolize(saved.logs["text"], "-").stdout == saved.report


def test_json_output_and_a_second_pass(saved, symbolize):
    flags = ("--binary", saved.binary, "--format", "json")
    first = symbolize(saved.logs["json"], *flags).stdout
    assert json.loads(first) == saved.record
    assert symbolize(first, *flags).stdout == first
    assert symbolize(saved.report).stdout == saved.report


def test_another_build_is_not_used(saved, build_twice, symbolize):
    other = build_twice("-g", "-O2", output="my app.other")
    result = symbolize(saved.logs["text"], "--binary", other)
    assert "twice.c" not in result.stdout
    assert f"--binary {other} was not used" in result.stderr
    assert "no source lines for my app" in result.stderr


def test_program_output_stays_in_place(saved, symbolize):
    chatter = 'epoch 1\n{"version":3,"loss":0.5}\n#1 of 3\n    #0 0x4f in f (/bin/sh+0x4f)\n\n'
    log = chatter + saved.logs["text"] + chatter + saved.logs["json"] + "bell\a\n"
    expected = (chatter + saved.report) * 2 + "bell\\x07\n"
    assert outcome(symbolize(log, "--binary", saved.binary)) == (0, expected, "")


@pytest.mark.parametrize("kind", ["json", "text"])
def test_launcher_prefixes(saved, symbolize, kind):
    log = "".join(f"[1,0]<stderr>:{line}" for line in saved.logs[kind].splitlines(True))
    result = symbolize(log, "--binary", saved.binary)
    assert result.stdout.replace("[1,0]<stderr>:", "") == saved.report


def test_text_log_names_the_kernel_whose_stub_is_left_out(symbolize):
    head = "==7== cudacheck: error: x: y \n  cudaLaunchKernel() \n  kernel: _Z4fillPi \n"
    log = head + "    #0 fill(int*) /gone+0x1 \n    #1 main /gone+0x2 \n"
    assert symbolize(log).stdout == head + "    #0 main /gone+0x2\n"


@pytest.mark.parametrize("kind", ["repeat", "notice", "summary", "newer-type"])
def test_other_records_are_one_line(symbolize, kind):
    result = symbolize(lines_of(record(kind, "words", unknown=[1])))
    assert outcome(result) == (0, f"==7== cudacheck: {kind}: words\n", "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (lines_of(finding())[:40] + "\n", "one whole JSON object a line"),
        (lines_of([finding()]), "one whole JSON object a line"),
        ('  "type": "finding",\n', "one whole JSON object a line"),
        (lines_of(finding(version=2)), '"version" is too new'),
        (lines_of(finding(stack="none")), '"stack" must be a list'),
        (lines_of(finding(stack=[{"module": 4, "offset": "0x1"}])), '"module" must be an index'),
        (lines_of(finding(version=1.0)), '"version" must be a whole number'),
        (lines_of({**finding(), "message": None}), '"message" is missing'),
        (lines_of({**finding(), "time": float("nan")}), "near 'NaN'"),
        (lines_of(finding()).replace("}\n", ",}\n"), "near '}'"),
    ],
    ids=["cut", "list", "indented", "newer", "kind", "index", "point", "null", "nan", "comma"],
)
def test_damaged_record_is_named_and_skipped(symbolize, line, cause):
    good = lines_of(record("notice", "fine"))
    result = symbolize(good + line + good)
    assert (result.returncode, result.stdout) == (1, "==7== cudacheck: notice: fine\n" * 2)
    assert result.stderr.startswith("cudacheck: standard input:2: ")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing", "cannot read missing: No such file"),
        (".", "cannot read .: Is a directory"),
        ("log --binary missing", "--binary missing: No such file"),
        ("log --binary log", "--binary log: not a 64-bit ELF file"),
        ("log --binary", "--binary needs a value"),
        ("log --binry x", "did you mean --binary?"),
        ("log app", "did you mean --binary app?"),
        ("log --format=jsno", "did you mean json?"),
        ("log --format=json", "log:1: this is a text log"),
        ("wide", "UTF-16 or compressed"),
        ("packed", "UTF-16 or compressed"),
    ],
)
def test_bad_input_gets_one_line(symbolize, tmp_path, arguments, cause):
    text = "==7== cudacheck: notice: fine\n"
    (tmp_path / "log").write_text(text)
    (tmp_path / "wide").write_text(text, encoding="utf-16")
    (tmp_path / "packed").write_bytes(gzip.compress(text.encode()))
    result = symbolize("", *arguments.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


def test_full_disk_is_an_error(command):
    script = '"$0" symbolize >/dev/full'
    result = run("sh", "-c", script, command, input=lines_of(record("notice", "fine")))
    assert result.returncode == 1
    assert "cannot write the output" in result.stderr


def test_damaged_text_loses_no_report(saved, symbolize):
    chance = random.Random(2)
    headline, body = (saved.logs["text"] + saved.report.split("\n", 1)[1]).split("\n", 1)
    log = ""
    for _ in range(300):
        letters = list(body)
        for _ in range(8):
            letters[chance.randrange(len(letters))] = chance.choice(["", *"\n #+:()|0/\x1b\0"])
        log += f"\n{headline}\n{''.join(letters)}"
    result = symbolize(log, "--binary", saved.binary)
    assert (result.returncode, result.stdout.count(headline)) == (0, 300)
    assert "\x1b" not in result.stdout


def test_profile_written_with_no_helper_is_completed(command):
    rows = [{"symbol": "_Z4fastv", "host_ns": 1}, {"symbol": "_Z4slowv", "host_ns": 9}]
    text = run(command, "symbolize", input=json.dumps(record("profile", "", kernels=rows))).stdout
    assert [line.split()[-1] for line in text.splitlines()[2:]] == ["slow()", "fast()"]
