"""The rules of docs/architecture.md for what may include what."""

import graphlib
import re
from collections import defaultdict

import pytest

# A folder may include itself and those after it.
SHIM = ["intercept", "emit", "device", "checks", "helper", "state", "api", "base"]
ORDERS = [
    [*(f"shim/{name}" for name in SHIM), "common"],
    ["cli", "doctor", "instrument", "report", "symbolize", "common"],
]

# These hide the call in progress, which dispatch keeps to itself so that a routine call stays
# within one function.
ALLOWED_BACK = {
    ("shim/intercept/escort", "shim/intercept/dispatch"),
    ("shim/intercept/segv", "shim/intercept/dispatch"),
}


def folder_of(module):
    return "/".join(module.split("/")[: 2 if module.startswith("shim/") else 1])


@pytest.fixture(scope="module")
def sources(project_root):
    tops = {folder.split("/")[0] for order in ORDERS for folder in order}
    paths = [path for top in tops for path in (project_root / top).rglob("*.[chS]*")]
    return {str(path.relative_to(project_root)): path.read_text() for path in paths}


@pytest.fixture(scope="module")
def includes(sources):
    """Pairs of modules. A module is a header and the source of the same name."""
    pairs = {
        (name.rpartition(".")[0], included)
        for name, text in sources.items()
        for included in re.findall(r'^#include "(.*)\.\w+"', text, re.M)
    }
    assert ("cli/main", "cli/run") in pairs
    return {(module, other) for module, other in pairs if module != other}


def test_folders_include_only_those_below(includes):
    allowed = {(one, other) for row in ORDERS for i, one in enumerate(row) for other in row[i:]}
    assert {pair for pair in includes if tuple(map(folder_of, pair)) not in allowed} == set()


def test_no_module_leads_back_to_itself(includes):
    assert includes >= ALLOWED_BACK
    graph = defaultdict(set)
    for module, other in includes - ALLOWED_BACK:
        graph[module].add(other)
    graphlib.TopologicalSorter(graph).prepare()  # A CycleError names the modules.


def test_each_header_starts_with_what_it_is_for(sources):
    headers = {name: text for name, text in sources.items() if name.endswith(".h")}
    assert [name for name, text in headers.items() if not text.startswith("/* ")] == []
