"""The same tests run on the simulator and, with TEST_ON_GPU=1, on a GPU."""

import fcntl
import os
import resource
import shutil

import pytest

pytest.register_assert_rewrite("e2e_build", "e2e_expect", "e2e_run")

from e2e_build import ON_GPU, Builder, Toolkit  # noqa: E402
from e2e_run import Runner  # noqa: E402


@pytest.fixture(scope="session")
def toolkit():
    return Toolkit()


@pytest.fixture(scope="session")
def simulator_folders(build_folder):
    if ON_GPU:
        return []
    assert (build_folder / "sim/libcuda.so.1").exists(), "the simulator is not built: make sim"
    return [build_folder / "sim"]


@pytest.fixture(scope="session")
def programs_folder(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    return (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "e2e-programs"


@pytest.fixture(scope="session")
def build(programs_folder, toolkit, simulator_folders, project_root, build_folder):
    packaged = build_folder / "include"
    header_folder = packaged if packaged.exists() else project_root / "include"
    include_flags = [f"-I{header_folder}", *toolkit.include_flags]
    return Builder(programs_folder, include_flags, simulator_folders)


@pytest.fixture(autouse=True)
def have_gpu_alone(programs_folder):
    """Call it to wait for the other tests, beside which the dump of a full GPU takes too long."""
    with open(programs_folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield lambda: fcntl.flock(lock, fcntl.LOCK_EX if ON_GPU else fcntl.LOCK_SH)


@pytest.fixture
def no_core_files():
    limits = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_CORE, limits)


@pytest.fixture
def run_anywhere(library, tmp_path, no_core_files):
    """Leaves the choice of CUDA's libraries to the program and the machine."""
    first_gpu = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
    return Runner(library, tmp_path, {"CUDA_VISIBLE_DEVICES": first_gpu if ON_GPU else "0"})


@pytest.fixture
def run(run_anywhere, toolkit, simulator_folders):
    """Runs on one device: the simulator's, or the first GPU."""
    folders = [*simulator_folders, *toolkit.run_folders, os.environ.get("LD_LIBRARY_PATH")]
    return run_anywhere.using(LD_LIBRARY_PATH=":".join(str(each) for each in folders if each))


@pytest.fixture
def run_on_old_driver(run, simulator_folders):
    """Runs on the simulator's driver of CUDA 12.2."""
    if ON_GPU:
        pytest.skip("needs the simulator")
    folders = f"{simulator_folders[0] / 'old'}:{run.variables['LD_LIBRARY_PATH']}"
    return run.using(LD_LIBRARY_PATH=folders)


@pytest.fixture
def run_with_helper(run, library, tmp_path):
    """Runs a copy of the library, whose helper is a shell script, or missing for None."""

    def install(script):
        run.library = tmp_path / shutil.copy(library, tmp_path)
        if script:
            (tmp_path / "cudacheck").write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / "cudacheck").chmod(0o755)
        return run

    return install


@pytest.fixture
def surroundings(build):
    return build.link("surroundings", build.compile("surroundings.c"), "-ldl")


@pytest.fixture
def scenarios(build):
    return build.cases("scenarios.c")
