"""Stripped binaries, separate debug files, and files that are not what they were."""

import os
import shutil

import pytest
from symbolize_tools import assert_finds, assert_names_only, read_marks, run


@pytest.fixture
def marks(shared_marks):
    return read_marks(shared_marks())


@pytest.fixture
def program(shared_marks, tmp_path):
    shutil.copy(shared_marks(), tmp_path / "program")
    return tmp_path / "program"


def build_id_of(path):
    return run("readelf", "-n", path).partition("Build ID:")[2].split()[0]


def by_build_id(program):
    build_id = build_id_of(program)
    return program.parent / f"debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"


def extract_debug_file(program, destination):
    destination.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, destination)


def test_symbol_table_names_functions_without_dwarf(symbolizer, program, marks):
    run("strip", "--strip-debug", program)
    symbolizer.open(program)
    assert_names_only(symbolizer, marks)


def test_stripped_program_gets_no_guess(symbolizer, program, marks):
    run("strip", program)
    assert symbolizer.open(program) == build_id_of(program)
    assert not any(symbolizer.at(address) for address in marks)


def test_stripped_library_still_has_its_exports(symbolizer, tmp_path):
    library = tmp_path / "library.so"
    source = "namespace a { int exported(long) { return 1; } }"
    run("g++", "-shared", "-fPIC", "-s", "-xc++", "-", "-o", library, input=source)
    (line,) = [line for line in run("nm", "-D", library).splitlines() if "exported" in line]
    symbolizer.open(library)
    assert symbolizer.at(int(line.split()[0], 16) + 1) == [("a::exported(long)", "", 0)]


@pytest.mark.parametrize("has_build_id", [True, False])
@pytest.mark.parametrize("folder", [".", ".debug", "debug", "debug/{program_folder}"])
def test_debug_link(symbolizer, program, marks, folder, has_build_id):
    if not has_build_id:
        run("objcopy", "--remove-section=.note.gnu.build-id", program)
    debug = program.parent / folder.format(program_folder=program.parent) / "program.debug"
    extract_debug_file(program, debug)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program)
    symbolizer.open(program)
    assert_finds(symbolizer, marks)


@pytest.mark.parametrize("has_build_id", [True, False])
def test_debug_link_to_another_build(symbolizer, shared_marks, program, marks, has_build_id):
    if not has_build_id:
        run("objcopy", "--remove-section=.note.gnu.build-id", program)
    debug = program.with_suffix(".debug")
    extract_debug_file(program, debug)
    run("objcopy", "--strip-debug", f"--add-gnu-debuglink={debug}", program)
    extract_debug_file(shared_marks("g++", "-O0 -gdwarf-4", ""), debug)
    symbolizer.open(program)
    assert_names_only(symbolizer, marks)


def test_debug_file_by_build_id(symbolizer, program, marks):
    extract_debug_file(program, by_build_id(program))
    run("strip", program)
    symbolizer.open(program)
    assert_finds(symbolizer, marks)


def test_debug_file_stands_in_for_a_deleted_binary(symbolizer, program, marks):
    build_id = build_id_of(program)
    extract_debug_file(program, by_build_id(program))
    program.unlink()
    assert symbolizer.open(program, build_id.upper()) == build_id
    assert_finds(symbolizer, marks)


def test_names_that_dwz_moved_to_a_shared_file(symbolizer, program, marks, tmp_path):
    shutil.copy(program, tmp_path / "twin")
    run("dwz", "-m", "shared.debug", "program", "twin", cwd=tmp_path)
    assert (tmp_path / "shared.debug").exists()
    symbolizer.open(program)
    assert_finds(symbolizer, marks)


def test_another_build_is_refused(symbolizer, program):
    assert symbolizer.open(program)
    assert symbolizer.open(program, "ab" * 20) is None
    assert symbolizer.open(program, "../../program") is None


def test_what_is_not_an_elf_file_is_refused(symbolizer, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "script").write_text("#!/bin/sh\n" * 100)
    os.mkfifo(tmp_path / "pipe")
    for name in ("empty", "script", "pipe", "missing", "."):
        assert symbolizer.open(tmp_path / name) is None


def test_binary_deleted_after_it_was_opened(symbolizer, program, marks):
    symbolizer.open(program)
    program.unlink()
    assert_finds(symbolizer, marks)


def test_binary_written_over_after_it_was_opened(symbolizer, program, marks):
    symbolizer.open(program)
    assert symbolizer.at(min(marks))
    program.write_bytes(b"short")
    assert not any(symbolizer.at(address) for address in marks)
