"""Damaged files may lose their answers, but never crash or hang the symbolizer."""

import random
import shutil

import pytest
from symbolize_tools import assert_finds, assert_names_only, read_marks, run, sections

ROUNDS = 150


def damage(contents, regions, generator):
    damaged = bytearray(contents)
    start, size = generator.choice(regions)
    for _ in range(generator.choice([1, 2, 8])):
        # Headers come first, and their fields steer all that follows.
        place = generator.randrange(min(size, generator.choice([64, size])))
        damaged[start + place] = generator.choice([0, 0x7F, 0xFF, generator.randrange(256)])
    return damaged


def regions_of(path):
    contents = path.read_bytes()
    table = int.from_bytes(contents[0x28:0x30], "little")
    wanted = (".debug", ".symtab", ".strtab", ".shstrtab", ".note")
    found = [place[1:] for name, place in sections(path).items() if name.startswith(wanted)]
    return [(0, 64), (table, len(contents) - table), *[place for place in found if place[1]]]


@pytest.mark.parametrize(
    ("compiler", "flags", "victim"),
    [
        ("g++", "-O2 -gdwarf-4", "marks"),
        ("g++", "-O2 -gdwarf-5", "marks"),
        ("g++", "-O2 -gdwarf-5 -gsplit-dwarf -gz", "marks"),
        ("clang++", "-O2 -gdwarf-5", "marks"),
        ("g++", "-O2 -gdwarf-4 -gsplit-dwarf", "marks.dwp"),
    ],
)
def test_random_damage(symbolizer, shared_marks, tmp_path, compiler, flags, victim):
    program = shared_marks(compiler, flags, "")
    marks = read_marks(program)
    shutil.copy(program, tmp_path)
    if victim == "marks.dwp":
        run("dwp", "-o", tmp_path / victim, *sorted(program.parent.glob("obj/*.dwo")))
    contents, regions = (tmp_path / victim).read_bytes(), regions_of(tmp_path / victim)
    generator = random.Random(flags)
    for number in range(ROUNDS):
        folder = tmp_path / str(number)
        folder.mkdir()
        shutil.copy(program, folder)
        (folder / victim).write_bytes(damage(contents, regions, generator))
        symbolizer.open(folder / "marks")
        for address in marks:
            symbolizer.at(address)
            symbolizer.ask(f"tails {address:x}")
        shutil.rmtree(folder)
    symbolizer.open(program)
    assert_finds(symbolizer, marks)


def test_file_cut_short_has_no_wrong_answers(symbolizer, shared_marks, tmp_path):
    contents, marks = shared_marks().read_bytes(), read_marks(shared_marks())
    for size in range(1, len(contents), len(contents) // 40):
        (tmp_path / str(size)).write_bytes(contents[:size])
        symbolizer.open(tmp_path / str(size))
        assert not any(symbolizer.at(address) for address in marks)


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev"])
def test_unreadable_dwarf_leaves_the_symbol_table(symbolizer, shared_marks, tmp_path, section):
    contents = bytearray(shared_marks().read_bytes())
    _, offset, size = sections(shared_marks())[section]
    contents[offset : offset + size] = b"\xff" * size
    (tmp_path / "damaged").write_bytes(contents)
    symbolizer.open(tmp_path / "damaged")
    assert_names_only(symbolizer, read_marks(shared_marks()))
