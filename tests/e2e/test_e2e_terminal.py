"""No text of a program's, a file's or a log's reaches a terminal with its control codes."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import tty
from contextlib import suppress

import pytest
from e2e_build import ON_GPU, run_tool
from e2e_run import TIMEOUT

# C0, DEL, C1 as UTF-8 and as a byte, and two changes of direction.
TEXT = "\x1bc\x07\x08\x7f\x9b\u202e\u2066END"
ODD = TEXT.replace("END", "\udc9bEND")
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\udc80-\udcff]")


@pytest.fixture
def shown(run, tmp_path):
    """Runs a command on a terminal, checks all that appears there, and returns it."""

    def show(*command, **variables):
        screen, device = pty.openpty()
        tty.setraw(device)
        settings = {**run.variables, "NO_COLOR": 1, "XDG_CACHE_HOME": tmp_path, **variables}
        environment = {**os.environ, **{name: str(value) for name, value in settings.items()}}
        streams = {"stdin": subprocess.DEVNULL, "stdout": device, "stderr": device}
        with subprocess.Popen(command, env=environment, cwd=tmp_path, **streams) as process:
            os.close(device)
            output = b""
            with suppress(OSError):
                while piece := os.read(screen, 65536):
                    output += piece
            process.wait(TIMEOUT)
        os.close(screen)
        text = os.fsdecode(output)
        print(ascii(command), ascii(text).replace("\\n", "\n"))
        assert process.returncode >= 0 and not CONTROL.findall(text)
        return text

    return show


def has_odd(text, *names):
    return all(re.search(rf"{name}(\\x1b|\\u001[bB]|\?)c\S*END", text) for name in names)


def in_c(text):
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


@pytest.fixture
def program(build, tmp_path):
    source = tmp_path / f"source{ODD}.c"
    source.write_bytes(os.fsencode(f"line{ODD}\n"))
    flags = [f"-DODD={in_c(ODD)}", f"-DODD_SOURCE={in_c(source)}"]
    code = build.compile("odd_text.c", *flags)
    built = build.link("odd", code, "-lcuda", "-ldl", "-Xlinker", "-E", cudart="none")
    program = tmp_path / f"program{ODD}"
    run_tool("objcopy", f"--redefine-sym=overrun=symbol{ODD}", built, program)
    return program


KERNEL = [] if ON_GPU else ["kernel"]


@pytest.mark.parametrize("format", ["text", "json"])
@pytest.mark.parametrize("has_helper", [True, False])
def test_live_run(shown, program, library, tmp_path, format, has_helper):
    options = {
        "FORMAT": format,
        "PROFILE": 1,
        "LEAKS": 1,
        "SUMMARY": 1,
        "SHOW_ALL": 1,
        "MODE": "deep",
    }
    text = shown(
        program,
        LD_PRELOAD=library if has_helper else shutil.copy(library, tmp_path),
        PMI_RANK=3,
        **{f"CUDACHECK_{name}": value for name, value in options.items()},
    )
    assert has_odd(text, "host", "buffer", "missing", *KERNEL)
    assert has_odd(text, "source", "line") if has_helper else has_odd(text, "program")


def test_stripped_program_under_the_command(shown, program, command):
    run_tool("objcopy", "--strip-debug", program)
    text = shown(command, "sh", "-c", '"$0"; "$0" 2>/dev/null', program)
    assert has_odd(text, "symbol", "no source lines for program", "whole run.* in program")


PYTHON = f"""
import ctypes
def call(): ctypes.CDLL("libcuda.so.1").cuInit(1)
keys = [key for key in ("co_name", "co_qualname") if hasattr(call.__code__, key)]
names = dict.fromkeys(keys, {"name" + TEXT!a})
call.__code__ = call.__code__.replace(**names, co_filename={"file" + ODD!a})
call()
"""


@pytest.mark.parametrize("has_helper", [True, False])
def test_python_names(shown, library, tmp_path, has_helper):
    preload = library if has_helper else shutil.copy(library, tmp_path)
    assert has_odd(shown(sys.executable, "-c", PYTHON, LD_PRELOAD=preload), "name", "file")


@pytest.mark.parametrize(
    "option",
    ["MODE", "LOG", "SUPPRESSIONS", "GENERATE_SUPPRESSIONS", "KEEP_DUMP", "COVERAGE", "BREAK_AT"],
)
def test_values_of_options(shown, build, library, tmp_path, option):
    variables = {f"CUDACHECK_{option}": f"/dev/null/value{ODD}", "TMPDIR": tmp_path}
    program = build.plain("counted.c", "-lcuda")
    assert has_odd(
        shown(program, "tick", "wait", "fault", "wait", LD_PRELOAD=library, **variables), "value"
    )


def with_odd_text(value):
    """Keeps the members that the reader must understand, so that the record is still laid out."""
    if isinstance(value, list):
        return [with_odd_text(each) for each in value]
    if isinstance(value, dict):
        kept = {"type", "offset", "build_id", "path_hex"}
        return {name: each if name in kept else with_odd_text(each) for name, each in value.items()}
    return value + TEXT if isinstance(value, str) else value


@pytest.mark.parametrize("names", ["kept", "odd"])
def test_every_text_of_a_saved_log(shown, run, build, program, command, tmp_path, names):
    run = run.using(PMI_RANK=3, XDG_CACHE_HOME=tmp_path)
    records = run.json(program, profile=1, mode="deep").records
    records += run.json(build.plain("counted.c", "-lcuda"), "fault", "wait").records
    odd = [with_odd_text(record) for record in records]
    if names == "kept":
        for record, plain in zip(odd, records):
            record.update({name: plain[name] for name in ("severity", "id") if name in plain})
    (tmp_path / "log").write_text("".join(json.dumps(record) + "\n" for record in odd))
    for words in ["symbolize text", "symbolize json", "report text", "report json", "report sarif"]:
        verb, format = words.split()
        text = shown(command, verb, f"--format={format}", "log")
        assert "bad record" not in text and has_odd(text, "cuMemsetD8(_v2)?")


def test_text_log_and_damaged_log(shown, command, tmp_path):
    lines = [
        f"output{ODD}",
        f"==1== cudacheck: error: x: headline{ODD}",
        f"    #0 frame{ODD} a.c:1",
    ]
    (tmp_path / "text").write_bytes(os.fsencode("\n".join(lines)))
    assert has_odd(shown(command, "symbolize", "text"), "output", "headline", "frame")
    (tmp_path / f"log{ODD}").write_bytes(os.fsencode(f'{{"version":{ODD}\n'))
    assert has_odd(shown(command, "report", "."), "log")


def test_doctor(shown, program, command):
    assert has_odd(shown(command, "doctor", program, CUDA_VISIBLE_DEVICES=f"gpu{ODD}"), "program")


def test_coverage(shown, command, tmp_path):
    info = f"SF:/source{ODD}\nFN:1,f{ODD}\nFNDA:0,f{ODD}\nDA:1,0\nend_of_record\n"
    (tmp_path / "good").write_bytes(os.fsencode(info))
    (tmp_path / f"bad{ODD}").write_bytes(os.fsencode(f"SF:a\nDA:{ODD}\n"))
    assert has_odd(shown(command, "coverage", "good"), "source")
    assert has_odd(shown(command, "coverage", f"bad{ODD}"), "bad")


PTX = f""".version 7.8
.target sm_75
.address_size 64
.file 1 "source{ODD}"
.visible .entry k(.param .u64 p) {{
.reg .b64 at;
.loc 1 1 0
ld.param.u64 at, [p]; st.global.u64 [at], at; ret;
}}
"""


@pytest.mark.parametrize("section", ["ptx", "all"])
def test_rewrite_is_exact_only_off_a_terminal(shown, command, tmp_path, section):
    (tmp_path / "k.ptx").write_bytes(os.fsencode(PTX))
    line = [command, "rewrite", f"--section={section}", tmp_path / "k.ptx"]
    assert has_odd(shown(*line), "source")
    assert os.fsencode(ODD) in subprocess.run(line, capture_output=True, check=True).stdout


@pytest.mark.parametrize("verb", ["", "doctor", "report", "symbolize", "coverage", "rewrite"])
@pytest.mark.parametrize("word", ["./word", "--word"])
def test_error_messages(shown, command, verb, word):
    assert has_odd(shown(command, *verb.split(), word + ODD), "word")
