"""Each finding's example in the manual draws that finding, and its fix draws none."""

import json
import os
import re

import pytest
from e2e_build import ON_GPU, ROOT
from e2e_manual import SECTIONS, block, form_of, source_of

IDS = re.findall(
    r"[a-z-]+",
    "|".join(re.findall(r'^ +(".*")', (ROOT / "report/finding_ids.h").read_text(), re.M)),
)
# No program is at fault, so its section has a command in place of a diff.
NO_PROGRAM = "gpu-hardware-error"
EXAMPLES = [each for each in SECTIONS if each != NO_PROGRAM]
FORMS = [form_of(each, sign) for each in EXAMPLES for sign in "-+"]


def test_each_id_has_a_section():
    assert sorted(SECTIONS) == sorted(IDS)


@pytest.mark.parametrize("finding_id", IDS)
def test_section_has_an_explanation_an_example_and_a_fix(finding_id):
    section = SECTIONS[finding_id]
    assert section.partition("```")[0].strip()
    if finding_id == NO_PROGRAM:
        assert block(section, "sh")
    else:
        assert re.search(r"^\+", block(section, "diff"), re.M)


def program_of(build, form):
    """All forms share one program, but for those with an nvcc command of their own."""
    words = form.words_of("nvcc")
    flags = words[1 : words.index("app.cu")] if words else ["-arch=sm_90"]
    if flags == ["-arch=sm_90"]:
        name, forms = "manual", FORMS
    else:
        name, forms = form.name, [form]
    source = build.folder / f"{name}.cu"
    build.folder.mkdir(exist_ok=True)
    # Another worker may be compiling it.
    draft = source.with_suffix(f".{os.getpid()}")
    draft.write_text(source_of(forms))
    draft.replace(source)
    return build.link(name, build.compile(source, *flags))


@pytest.fixture
def run_form(build, run, command, tmp_path, finding_id):
    def run_it(sign):
        form = form_of(finding_id, sign)
        words = form.words_of("cudacheck") or ["cudacheck", "./app"]
        if "--mode=deep" in words and not ON_GPU:
            pytest.skip("needs a GPU")
        runner = run
        if "cudaSetDevice(1)" in form.code:
            runner = run.on_two_gpus()
        log = tmp_path / "log.json"
        tool = [command, "--format=json", f"--log={log}"]
        meanings = {"cudacheck": tool, "./app": [program_of(build, form), form.name]}
        done = runner.native("env", *(part for w in words for part in meanings.get(w, [w])))
        done.records = [json.loads(line) for line in log.read_text().splitlines()]
        done.show()
        return done

    return run_it


@pytest.mark.parametrize("finding_id", EXAMPLES)
def test_bug_draws_its_finding(run_form, finding_id):
    assert [report["id"] for report in run_form("-").reports] == [finding_id]


@pytest.mark.parametrize("finding_id", EXAMPLES)
def test_fix_is_silent(run_form):
    done = run_form("+")
    assert (done.status, done.of_type("finding")) == (0, [])
