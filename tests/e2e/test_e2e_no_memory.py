"""Each of the library's allocations fails in turn, alone or with all that follow it."""

import itertools

import pytest
from e2e_build import needs_simulator
from e2e_expect import program_expectation
from e2e_run import blamed, cited
from e2e_surroundings import MARKS, SECOND, is_raw

pytestmark = needs_simulator

ALONE, ONWARD = "STARVE_AT", "STARVE_FROM"


@pytest.fixture
def starve(run, build_folder, tmp_path, capsys):
    """Yields a run for each allocation, with the native outcome. A failure shows only the last."""
    run.library = build_folder / "sim/starved/libcudacheck.so"

    def runs(way, *command, reserve=True, **options):
        native = run.native(*command)
        variables = {"XDG_CACHE_HOME": tmp_path, **({} if reserve else {"STARVE_RESERVE": 1})}
        told = 0
        for number in itertools.count(1):
            capsys.readouterr()
            checked = run.using(**{way: number}, **variables).json(*command, **options)
            if not (tmp_path / "starved").exists():
                # The last allocations are the summary's, which comes after any notice.
                assert number > 20 and (told > number / 2 or not reserve)
                return
            (tmp_path / "starved").rmdir()
            assert checked.outcome[:2] == native.outcome[:2]
            told += str(checked.of_type("notice")).count("ran out of memory;") == 1
            yield checked

    return runs


@pytest.mark.parametrize(("way", "mode"), [(ALONE, "fast"), (ONWARD, "fast"), (ALONE, "guard")])
def test_failed_call_keeps_its_line(starve, surroundings, way, mode):
    is_reported = []
    for checked in starve(way, surroundings, "second_bug", mode=mode):
        assert [site for _, site in checked.blames] in ([], [SECOND[1]])
        assert all(cited(report) <= set(MARKS.sites("allocated")) for report in checked.reports)
        is_reported.append(bool(checked.reports))
    # The first allocations are those that get the library in front of calls.
    assert all(is_reported[len(is_reported) // 3 :])


def test_reserve_is_used_up_too(starve, surroundings):
    for checked in starve(ALONE, surroundings, "second_bug", reserve=False):
        assert all(
            blamed(each) in (SECOND[1], "no stack") or is_raw(each) for each in checked.reports
        )


@pytest.mark.parametrize(
    ("way", "options"),
    [
        (ALONE, {"mode": "deep", "deep_checks": "bounds,uninit,races"}),
        (ONWARD, {"mode": "deep", "coverage": "out.info"}),
    ],
    ids=["deep", "coverage"],
)
def test_rewriting_does_no_harm(starve, build, way, options):
    for checked in starve(way, build.plain("counted.c", "-lcuda"), "tick", "graph", **options):
        assert checked.reports == []


def test_tables_that_lack_a_block_raise_no_alarm(starve, build):
    for checked in starve(ALONE, build.cases("pools.cu"), "whole_arena"):
        assert checked.reports == []


def test_fault_reaches_the_program_and_blames_no_other_launch(starve, build):
    (stray,) = program_expectation("faults.cu").sites("stray")
    for checked in starve(ONWARD, build.cases("faults.cu", "-lcuda"), "in_graph"):
        assert all(
            blamed(each) in (stray, "no stack") for each in checked.reports if "launch" in each
        )
