"""A binary or a source changes after it was loaded or built, and no report is misled."""

import os
import shutil
import sys

import pytest
from e2e_build import PROGRAMS
from e2e_expect import program_expectation
from e2e_run import blamed
from e2e_surroundings import BUGS, FIRST, OUTPUT, SECOND

BUILD_IDS = ["sha1", "none"]
MAY_DIFFER = "  (may differ: the file is newer than the code that ran)\n"
PLUGIN = program_expectation("plugin.c")


@pytest.fixture(params=BUILD_IDS)
def two_builds(request, build, tmp_path):
    """Makes NAME, and `other` with the same code and other lines."""

    def make(name, source, *flags):
        link_flags = [*flags, "-Xlinker", f"--build-id={request.param}"]
        shifted = tmp_path / source
        shifted.write_text("\n" * 3 + (PROGRAMS / source).read_text())
        for target, path in [(name, source), ("other", shifted)]:
            built = build.link(name, build.compile(path, "-fPIC"), *link_flags, cudart="shared")
            shutil.copy(built, tmp_path / target)
        return tmp_path / name

    return make


def has_no_line(report):
    return "line" not in report["stack"][0] and "offset" in report["stack"][0]


@pytest.mark.parametrize("change", ["rm app", "mv other app", "mv app old; cp other app"])
def test_program_is_deleted_or_replaced(run, two_builds, change):
    checked = run.json(two_builds("app", "surroundings.c", "-ldl"), change, *BUGS)
    assert checked.outcome == (0, OUTPUT, "")
    assert [report["id"] for report in checked.reports] == [FIRST[0], SECOND[0]]
    assert all(map(has_no_line, checked.reports))


def test_program_is_replaced_between_reports(run, two_builds):
    app = two_builds("app", "surroundings.c", "-ldl")
    checked = run.json(app, "first_bug", "mv other app", "second_bug")
    assert (checked.outcome, checked.blames[0]) == ((0, OUTPUT, ""), FIRST)
    second = checked.reports[1]
    assert (
        checked.blames[1] == SECOND if "build_id" in second["modules"][0] else has_no_line(second)
    )


def test_library_is_replaced(run, surroundings, two_builds):
    two_builds("libplugin.so", "plugin.c", "-shared")
    checked = run.json(surroundings, "open_plugin", "mv other libplugin.so", "plugin_bug")
    (report,) = checked.reports
    assert checked.status == 0 and has_no_line(report)
    assert report["stack"][1]["function"] == "plugin_bug"


def test_library_is_rebuilt_and_loaded_again(run, surroundings, two_builds):
    two_builds("libplugin.so", "plugin.c", "-shared")
    steps = ["plugin_bug", "close_plugin", "mv other libplugin.so", "open_plugin"]
    first, second = run.json(surroundings, "open_plugin", *steps, "other_plugin_bug").reports
    assert [blamed(first)] == PLUGIN.sites("clears")
    old_line = int(PLUGIN.sites("probes")[0].partition(":")[2])
    assert has_no_line(second) or second["stack"][0]["line"] == old_line + 3


def test_saved_log_takes_no_lines_from_a_later_build(
    run_with_helper, two_builds, command, tmp_path
):
    app = two_builds("app", "surroundings.c", "-ldl")
    run = run_with_helper(None)
    run.json(app, "first_bug")
    assert FIRST[1] in run.native(command, "symbolize", "findings.json").stdout
    (tmp_path / "other").rename(app)
    later = run.native(command, "symbolize", "findings.json")
    assert "surroundings.c:" not in later.stdout and "was rebuilt" in later.stderr


@pytest.fixture
def built_from_a_copy(build, tmp_path):
    def make(source, *others):
        for name in (source, *others):
            os.utime(shutil.copy(PROGRAMS / name, tmp_path), (1000, 1000))
        flags = ["-lcuda", "-ldl"]
        cases = [build.compile("case.c")] if "case.h" in others else []
        program = tmp_path / "app"
        shutil.copy(build.link("app", *cases, build.compile(tmp_path / source), *flags), program)
        os.utime(program, (2000, 2000))
        return program

    return make


def edit(path, seconds):
    path.write_text("// a new line\n" + path.read_text())
    os.utime(path, (seconds, seconds))


def test_source_edited_since_the_build(run, built_from_a_copy, command, tmp_path):
    app = built_from_a_copy("surroundings.c")
    run.text(app, "first_bug", format="json", log="before.json")
    edit(tmp_path / "surroundings.c", 3000)
    assert MAY_DIFFER in run.text(app, "first_bug").stderr
    checked = run.json(app, "first_bug")
    frame = checked.reports[0]["stack"][0]
    assert checked.blames == [FIRST] and frame["source_is_newer"]
    assert "snippet" not in run.native(command, "report", "--format=sarif", "findings.json").stdout
    assert "// @first\n" in run.native(command, "symbolize", "before.json").stdout


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ("touch surroundings.c", MAY_DIFFER),
        ("cp surroundings.c fresh; mv fresh surroundings.c", MAY_DIFFER),
        ("cp app copy; mv copy app", "\n"),
        ("cp -p surroundings.c fresh; mv fresh surroundings.c", "\n"),
        ("touch -d @1 surroundings.c app", "\n"),
        ("touch -d tomorrow surroundings.c", "\n"),
    ],
    ids=["touched", "checked_out", "copied", "dates_kept", "one_date", "clock_is_ahead"],
)
def test_unchanged_source_is_quoted_whatever_its_date(run, built_from_a_copy, change, ending):
    app = built_from_a_copy("surroundings.c")
    assert run.native("sh", "-ec", change).status == 0
    assert f"SIZE + 1)); // @first{ending}" in run.text(app, "first_bug").stderr


def test_kernel_edited_since_the_build(run, built_from_a_copy, tmp_path):
    app = built_from_a_copy("launches.cu", "case.h")
    (before,) = run.json(app, "fault_surfaces_in_free").reports
    assert before["device"]["stack"][0]["source"] == "*target = 1;"
    edit(tmp_path / "launches.cu", 3000)
    (after,) = run.json(app, "fault_surfaces_in_free").reports
    assert "source_is_newer" not in before["device"]["stack"][0]
    assert after["device"]["stack"][0]["source_is_newer"]


SCRIPT = """
import ctypes, pathlib, time
time.sleep(0.05)
itself = pathlib.Path(__file__)
itself.write_text("# a new line\\n" * {lines} + itself.read_text())
ctypes.CDLL("libcuda.so.1").cuInit(1)
"""


@pytest.mark.parametrize(("folder", "lines"), [("edited", 1), ("torchinductor_user", 0)])
def test_python_written_while_it_runs(run, tmp_path, folder, lines):
    script = tmp_path / folder / "train.py"
    script.parent.mkdir()
    script.write_text(SCRIPT.format(lines=lines))
    (report,) = run.json(sys.executable, script).reports
    assert blamed(report) == "train.py:6"
    assert report["stack"][0]["source"] == script.read_text().splitlines()[5]
    assert report["stack"][0].get("source_is_newer", False) == bool(lines)
