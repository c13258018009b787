"""64 threads allocate, copy, launch and free, while others fork, dlopen and dlclose."""

import pytest
from e2e_build import CUDARTS
from e2e_expect import program_expectation

CROWD = program_expectation("crowd.cu")
ERRORS = sorted(zip(CROWD.words("errs"), CROWD.sites("errs"), strict=True))
# A quarter of the 64 threads make each error, in three rounds.
REPEATS = 16 * 3
DONE = (0, "done\n", "")

each_setting = pytest.mark.parametrize(
    ("cudart", "options"),
    [
        ("static", {}),
        ("shared", {}),
        ("static", {"mode": "guard", "leaks": 1}),
        ("shared", {"sync": 1, "profile": 1, "leaks": 1, "hang_timeout": 600}),
    ],
    ids=["static", "shared", "guard", "sync-profile"],
)


def link_in_whole_words(target, path):
    """ThreadSanitizer then watches the zero that ends the name, apart from its other bytes."""
    link = path.with_name(path.name + "_" * (-len(bytes(path)) % 8))
    link.symlink_to(target)
    return link


@pytest.fixture
def crowd(build, run, tmp_path):
    plugins = [
        link_in_whole_words(build.library("libplugin.so", "plugin.c", cudart), tmp_path / cudart)
        for cudart in CUDARTS
    ]

    def run_crowd(case, cudart, options):
        program = build.cases("crowd.cu", "-ldl", cudart=cudart)
        return run.json(program, case, "".join(f"{each}:" for each in plugins), **options)

    return run_crowd


@each_setting
def test_correct_threads_draw_no_report(crowd, cudart, options):
    checked = crowd("correct", cudart, {"summary": 1, **options})
    assert checked.outcome == DONE
    assert checked.of_type("finding") == []
    assert checked.summary["calls"] > 64 * 24 * 6


@each_setting
def test_each_error_has_one_report_and_an_exact_count(crowd, cudart, options):
    checked = crowd("with_errors", cudart, options)
    assert checked.outcome == DONE
    assert sorted(checked.blames) == ERRORS
    assert [report["count"] for report in checked.summary["reports"]] == [REPEATS] * len(ERRORS)
