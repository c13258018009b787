"""Only `make sanitize` runs this, to show that it finds a bug in the library or the helper."""

import os

import pytest

BUGS = {
    "thread": {"race": "data race"},
    "address": {
        "overrun": "WRITE of size 1",
        "use-after-release": "WRITE of size 1",
        "signed-overflow": "ILL",
    },
}[os.environ["TEST_SANITIZER"]]


@pytest.mark.parametrize("part", ["LIBRARY", "COMMAND"])
@pytest.mark.parametrize("bug", BUGS)
def test_planted_bug_is_reported(run, scenarios, take_sanitizer_reports, part, bug):
    run.using(**{f"PLANTED_IN_{part}": bug}).json(scenarios, "overrun")
    reports = take_sanitizer_reports()
    assert BUGS[bug] in reports and "planted.c" in reports
