"""What every test shares: a neutral environment, and the folders that `make test` names."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MAKE_VARIABLES = {"MAKEFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "MFLAGS"}


def pytest_configure():
    """Keeps the developer's own options, and those of the make above us, out of the tests."""
    for name in list(os.environ):
        if name.startswith("CUDACHECK_") or name in MAKE_VARIABLES:
            del os.environ[name]


@pytest.fixture(scope="session")
def project_root():
    return ROOT


@pytest.fixture(scope="session")
def build_folder():
    return Path(os.environ.get("TEST_BUILD_DIR", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def deps_folder():
    return Path(os.environ.get("TEST_DEPS_DIR", ROOT / ".deps")).resolve()


def in_build_or_package(build_folder, subfolder, name):
    packaged = build_folder / subfolder / name
    return packaged if packaged.exists() else build_folder / name


@pytest.fixture(scope="session")
def library(build_folder):
    return in_build_or_package(build_folder, "lib", "libcudacheck.so")


@pytest.fixture(scope="session")
def command(build_folder):
    return in_build_or_package(build_folder, "bin", "cudacheck")


@pytest.fixture(autouse="TEST_SANITIZER" in os.environ)
def take_sanitizer_reports(tmp_path_factory, monkeypatch):
    """Under `make sanitize`, a test fails if any of its processes leaves a report."""
    folder = tmp_path_factory.mktemp("sanitizer")
    common = f"log_path={folder}/report:handle_segv=0"
    monkeypatch.setenv("TSAN_OPTIONS", common)
    own = f"handle_sigill=1:detect_leaks=0:suppressions={ROOT}/tests/sanitize/address.supp"
    monkeypatch.setenv("ASAN_OPTIONS", f"{common}:{own}:verify_asan_link_order=0")

    def take():
        reports = "".join(path.read_text(errors="replace") for path in folder.iterdir())
        for path in folder.iterdir():
            path.unlink()
        return reports

    yield take
    if reports := take():
        pytest.fail(reports, pytrace=False)
