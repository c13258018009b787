"""Two GPUs on the simulator: contexts, peer access, and a reset of one."""

import pytest
from e2e_expect import case_named, cases_in
from e2e_run import blamed

SOURCE = "two_gpus.cu"
RUNS = [
    pytest.param(case, mode, id=f"{case.name}-{mode}")
    for case in cases_in(SOURCE)
    for mode in (["fast"] if case.has("fast") else ["fast", "guard"])
]


@pytest.fixture
def run(run):
    return run.on_two_gpus()


@pytest.fixture
def program(build, run):
    return build.cases(SOURCE, "-lcuda")


@pytest.mark.parametrize(("case", "mode"), RUNS)
def test_case(run, program, case, mode):
    twin = run.json(program, case.name, "fixed", mode=mode, leaks=1)
    assert (twin.status, twin.of_type("finding")) == (0, [])
    if not case.has("bug"):
        return
    checked = run.json(program, case.name, mode=mode, leaks=1)
    if case.id == "gpu-fault":
        assert checked.blames == case.blames
    else:
        case.check(checked)
    if not case.has("varies"):
        assert checked.outcome == run.native(program, case.name).outcome


def test_journal_names_the_suspects_of_the_other_device(run, program):
    case = case_named(SOURCE, "launch_in_flight_is_remembered")
    (report,) = run.json(program, case.name, dump="off").reports
    suspects = [place for place in report["related"] if place["label"].startswith("suspect")]
    assert len(suspects) == 2
    assert set(case.sites("bug")) < {blamed(place) for place in suspects}
