"""`make`, `make install` and `make uninstall`, as a user or a packager runs them."""

import os
import shlex
import shutil

import pytest
from package_tools import SOURCE, assert_blames_the_bad_call, files_under, run

ESSENTIALS = {"bin/cudacheck", "lib/libcudacheck.so", "include/cudacheck.h"}


@pytest.fixture
def make(project_root, deps_folder, tmp_path):
    """Runs make with a build folder of the test's own."""

    def run_make(*arguments, **options):
        deps = deps_folder
        if deps.is_relative_to(project_root):
            deps = deps.relative_to(project_root)
        folders = [f"BUILD={tmp_path}/build", f"DEPS={deps}"]
        return run("make", "-C", project_root, *folders, *arguments, **options)

    return run_make


@pytest.fixture
def install(make, build_folder, tmp_path):
    """Installs a copy of the build under test, which other tests are using."""
    if not (build_folder / "libcudacheck.so").exists():
        pytest.skip("TEST_BUILD_DIR is not a build folder")
    (tmp_path / "build").mkdir()
    for name in ("cudacheck", "libcudacheck.so"):
        shutil.copy(build_folder / name, tmp_path / "build")
    if (build_folder / "bundled").exists():
        shutil.copytree(build_folder / "bundled", tmp_path / "build/bundled")
    return lambda *arguments, **options: make("--old-file=all", "install", *arguments, **options)


def pkg_config(prefix, *query):
    return run("pkg-config", *query, "cudacheck", PKG_CONFIG_PATH=prefix / "lib/pkgconfig").stdout


@pytest.mark.parametrize("name", ["prefix", "my prefix"])
def test_program_links_with_the_flags_of_pkg_config(install, cudart_flags, tmp_path, name):
    prefix = tmp_path / name
    install(f"PREFIX={prefix}")
    flags = shlex.split(pkg_config(prefix, "--cflags", "--libs"))
    program = tmp_path / "linked"
    run("cc", "-g", "-fPIC", "-Wl,--as-needed", SOURCE, *flags, *cudart_flags, "-o", program)
    result = run(program)
    assert_blames_the_bad_call(result)
    assert f"{prefix}/lib/libcudacheck.so" in result.stdout


def test_nvcc_takes_the_flags_of_pkg_config(install, tmp_path):
    install(f"PREFIX={tmp_path}/prefix")
    flags = shlex.split(pkg_config(tmp_path / "prefix", "--cflags", "--libs"))
    run("nvcc", "-g", "-Xcompiler=-fPIC", SOURCE, *flags, "-o", tmp_path / "linked")
    assert_blames_the_bad_call(run(tmp_path / "linked"))


def test_pkg_config_gives_the_commands_version(install, tmp_path):
    install(f"PREFIX={tmp_path}/prefix")
    version = pkg_config(tmp_path / "prefix", "--modversion").strip()
    assert version in run(tmp_path / "prefix/bin/cudacheck", "--version").stdout.split()


def test_destdir_stages_without_touching_the_prefix(install, tmp_path):
    prefix = tmp_path / "final"
    install(f"PREFIX={prefix}", f"DESTDIR={tmp_path}/stage")
    staged = tmp_path / "stage" / prefix.relative_to("/")
    assert files_under(staged) >= ESSENTIALS
    assert f"prefix={prefix}\n" in (staged / "lib/pkgconfig/cudacheck.pc").read_text()
    assert not prefix.exists()


def test_loaders_cache_is_refreshed_only_for_its_own_folders(install, make, tmp_path):
    """The stand-in for ldconfig lists one folder, and notes each time that it is to write."""
    searched, written = tmp_path / "searched", tmp_path / "written"
    (tmp_path / "ldconfig").write_text(
        f'#!/bin/sh\n[ $# = 0 ] && echo >>"{written}"\necho "{searched}/lib: (from ld.so.conf:1)"\n'
    )
    (tmp_path / "ldconfig").chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    install(f"PREFIX={tmp_path}/other", PATH=path)
    install(f"PREFIX={searched}", f"DESTDIR={tmp_path}/stage", PATH=path)
    assert not written.exists()
    install(f"PREFIX={searched}", PATH=path)
    assert written.read_text() == "\n"
    make("uninstall", f"PREFIX={searched}", PATH=path)
    assert written.read_text() == "\n\n"


def test_a_tilde_that_the_shell_left_means_home(install, tmp_path):
    install("PREFIX=~/tools", HOME=tmp_path)
    assert files_under(tmp_path / "tools") >= ESSENTIALS


def test_uninstall_leaves_only_what_others_put_there(install, make, tmp_path):
    prefix = tmp_path / "prefix"
    (prefix / "lib").mkdir(parents=True)
    (prefix / "lib/libother.so").touch()
    install(f"PREFIX={prefix}")
    make("uninstall", f"PREFIX={prefix}")
    assert files_under(prefix) == {"lib/libother.so"}


def test_make_names_a_missing_library_and_fetches_nothing(make, tmp_path):
    result = make(f"DEPS={tmp_path}/deps", "JANSSON_LIBS=-lnot-installed", status=2)
    assert "jansson" in result.stderr.partition("Missing:")[2].splitlines()[0]
    assert "make setup-build" in result.stderr
    assert not (tmp_path / "deps").exists()


def test_make_names_a_missing_compiler(make):
    assert "Missing: a C compiler" in make("CC=not-installed", status=2).stderr


def test_package_must_be_an_unpacked_package(make, tmp_path):
    assert "PACKAGE must name" in make("test-gpu", f"PACKAGE={tmp_path}", status=2).stderr
