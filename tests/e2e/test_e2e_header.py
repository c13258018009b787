"""include/cudacheck.h, from C and from C++."""

import pytest
from e2e_build import linking_to, run_tool
from e2e_expect import case_named, program_expectation

STRICT = ["-Wextra", "-Werror"]


@pytest.fixture(params=["c", "c++"])
def flags(request):
    return ["-x", request.param, *STRICT]


@pytest.fixture
def program(build, flags):
    return build.cases("header.c", compile_flags=flags)


@pytest.mark.parametrize("name", ["allowed_failures_nest", "bug_that_passes_is_never_allowed"])
def test_allowed_failures(run, program, name):
    checked = run.json(program, name)
    case_named("header.c", name).check(checked)
    assert checked.outcome == run.native(program, name).outcome


def test_failures_are_allowed_for_one_thread(run, program):
    checked = run.json(program, "other_threads_are_not_allowed")
    site = program_expectation("header.c").sites("in-thread")
    assert checked.blames == [("invalid-device", *site)]


def test_count_and_name(run, program):
    checked = run.json(program, "count")
    case_named("header.c", "count").check(checked)
    assert checked.stdout == "0 errors\n3 errors\ndone\n"


def test_describe(run, program):
    case = case_named("header.c", "descriptions")
    checked = run.json(program, case.name)
    live, freed, unknown, _ = checked.stdout.splitlines()
    assert [line[0] for line in (live, freed, unknown)] == ["1", "1", "0"]
    assert all(word in live for word in ("weights", "40", *case.sites("allocated")))
    assert all(site in freed for site in case.sites("allocated") + case.sites("freed"))
    assert (checked.status, checked.reports) == (0, [])


def test_printed_description_is_no_error(run, program):
    case = case_named("header.c", "printed_description")
    checked = run.text(program, case.name, exit_code=42)
    assert case.sites("allocated")[0] in checked.stderr
    assert checked.status == 0


def test_name_stays_text(run, program):
    case_named("header.c", "awkward_name").check(run.json(program, "awkward_name"))
    text = run.text(program, "awkward_name").stderr
    assert "%s%n" in text
    assert "\033" not in text


def test_without_the_library(run, program):
    assert run.native(program, "count").outcome == (0, "0 errors\n0 errors\ndone\n", "")
    assert run.native(program, "descriptions").outcome == (0, "0 \n0 \n0 \ndone\n", "")


@pytest.mark.parametrize("way", ["preloaded", "linked", "absent"])
def test_position_dependent_build(build, run, library, flags, way):
    link_flags = ["-Xcompiler", "-no-pie", *(linking_to(library) if way == "linked" else [])]
    program = build.cases("header.c", *link_flags, compile_flags=[*flags, "-fno-pic"])
    checked = run.json(program, "count", preload=way == "preloaded")
    errors = 0 if way == "absent" else 3
    assert checked.outcome == (0, f"0 errors\n{errors} errors\ndone\n", "")
    allowed = run.json(program, "allowed_failures_nest", preload=way == "preloaded")
    expected = [] if way == "absent" else case_named("header.c", "allowed_failures_nest").blames
    assert (allowed.status, allowed.blames) == (0, expected)


def test_release_build_compiles_to_nothing(build, run, flags):
    release = [*flags, "-DNDEBUG"]
    assert "cudacheck" not in run_tool("nm", "-P", build.compile("header.c", *release))
    checked = run.json(build.cases("header.c", compile_flags=release), "count")
    assert checked.stdout == "0 errors\n0 errors\ndone\n"
    assert [report["id"] for report in checked.reports] == ["memset-out-of-bounds"]
