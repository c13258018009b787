import io
import re
import shutil
import subprocess

import pytest
from cli_tools import PATIENCE, PROGRAMS, compile_c, read_reply, request, tool


@pytest.fixture(scope="session")
def ask(command):
    """Sends findings, or lines of bytes, to one helper, and returns its replies."""

    def ask(*findings, **style):
        lines = [f if isinstance(f, bytes) else request(f, **style) for f in findings]
        done = subprocess.run(
            [command, "helper"], input=b"".join(lines), capture_output=True, timeout=PATIENCE
        )
        assert done.returncode == 0
        stream = io.BytesIO(done.stdout)
        replies = [read_reply(stream) for _ in lines]
        assert stream.read() == b""
        return replies

    return ask


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    library = tmp_path_factory.mktemp("stand-in") / "libcudacheck.so"
    compile_c("-shared", "-fPIC", "-g", PROGRAMS / "capture.c", "-ldl", "-o", library)
    return library


@pytest.fixture(scope="session")
def link_wrapped(stand_in):
    """Builds a CUDA program whose calls go to the stand-in."""
    wrapped = re.findall(r"__wrap_(\w+)", (PROGRAMS / "capture.c").read_text())
    link = ",".join([*(f"--wrap={name}" for name in wrapped), "--build-id", str(stand_in)])

    def build(source, flags, output):
        tool("nvcc", *flags.split(), source, "-Xlinker", link, "-o", output)
        return output

    return build


@pytest.fixture(scope="session")
def install(command, stand_in):
    """Copies the command and the stand-in library into folders of a test's choice."""

    def install(bin_folder, lib_folder):
        bin_folder.mkdir(parents=True, exist_ok=True)
        for bundled in (command.parent / "bundled", command.parent.parent / "lib/cudacheck"):
            if bundled.is_dir():
                (bin_folder / "bundled").symlink_to(bundled)
                break
        if lib_folder:
            lib_folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(stand_in, lib_folder)
        return shutil.copy(command, bin_folder)

    return install


@pytest.fixture(scope="session")
def installed(install, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    return install(folder, folder)


@pytest.fixture
def build_twice(stand_in, tmp_path):
    """Builds src/twice.c in the test's own folder."""

    def build(*flags, source="src/twice.c", output="my app"):
        (tmp_path / source).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PROGRAMS / "twice.c", tmp_path / source)
        compile_c(source, stand_in, "-Wl,--build-id", *flags, "-o", output, cwd=tmp_path)
        return tmp_path / output

    return build
