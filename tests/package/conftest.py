import pytest

pytest.register_assert_rewrite("package_tools")

from package_tools import run  # noqa: E402


@pytest.fixture(scope="session")
def archive(build_folder):
    archives = sorted(build_folder.glob("cudacheck-*.tar.gz"), key=lambda p: p.stat().st_mtime)
    if not archives:
        pytest.skip("no package is built; run `make dist`")
    return archives[-1]


@pytest.fixture
def unpack(archive, tmp_path):
    def unpack_into(name):
        folder = tmp_path / name
        folder.mkdir()
        run("tar", "-xzf", archive, "-C", folder, "--strip-components=1")
        return folder

    return unpack_into


@pytest.fixture
def package(unpack):
    return unpack("package")


@pytest.fixture(scope="session")
def cudart_flags(deps_folder):
    """Links a real CUDA runtime that is old enough for glibc 2.17."""
    folder = deps_folder / "cuda/11.8/lib"
    if not folder.exists():
        pytest.skip("the CUDA 11.8 runtime is missing; run `make setup`")
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", "-lcudart"]
