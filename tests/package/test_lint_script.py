"""scripts/lint.py finds faults anywhere, and spares the files that must stay as they are."""

import shutil
import sys

import pytest
from package_tools import run

UNTIDY_C = "int   main( ) {return 0;}\n"
FAULTS = {
    "clang-format": ("tests/deep/untidy.cu", UNTIDY_C),
    "clang-tidy": (
        "tests/null.c",
        "#include <stddef.h>\nint main(void) { int *p = NULL; return *p; }",
    ),
    "ruff": ("tests/unused.py", "import os\n"),
    "ruff-format": ("scripts/untidy.py", "x = [1,\n 2]\n"),
    "mypy": ("scripts/untyped.py", "def f(x):\n    return x\n"),
    "shellcheck": (".ci/run", "#!/bin/sh\nrm $1\n"),
}


@pytest.fixture
def lint(project_root, deps_folder, tmp_path):
    """Runs a copy of the script, in a project that has only these files."""

    def run_lint(files, *arguments, status):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        command = [sys.executable, tmp_path / "scripts/lint.py", *arguments]
        return run(*command, status=status, DEPS=deps_folder, C_FLAGS="-std=c11")

    if not (deps_folder / "venv/groups/lint").exists():
        pytest.skip("the linters are missing; run `make setup`")
    (tmp_path / "scripts").mkdir()
    for name in ("scripts/lint.py", "pyproject.toml", ".clang-format", ".clang-tidy"):
        shutil.copy(project_root / name, tmp_path / name)
    return run_lint


@pytest.mark.parametrize("check", FAULTS)
def test_check_fails_and_names_the_file(lint, check):
    name, text = FAULTS[check]
    output = lint({name: text}, check, status=1).stdout
    assert name in output
    assert "file not found" not in output


def test_formatting_spares_what_must_stay(lint, tmp_path):
    spared = ["tests/corpus/a.cu", "bench/workloads/b.cu", "shim/table.inc", "build/c.c"]
    lint(dict.fromkeys([*spared, "shim/d.c"], UNTIDY_C), "--fix", status=0)
    assert {(tmp_path / name).read_text() for name in spared} == {UNTIDY_C}
    assert (tmp_path / "shim/d.c").read_text() == "int main() {\n    return 0;\n}\n"


@pytest.mark.parametrize("arguments", [["rough"], ["--only", "rough"]])
def test_unknown_name_is_an_error(lint, arguments):
    assert "'rough'" in lint({}, *arguments, status=2).stderr
