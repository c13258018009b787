"""Reads the helper's answers about GPU core dumps, and builds dumps around a cubin."""

import json
import struct
from collections import namedtuple
from dataclasses import dataclass

Section = namedtuple("Section", "name type flags address offset size link info align row_size")
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
PROGBITS, SYMTAB, RELA, REL, EXECUTABLE = 1, 2, 4, 9, 4
CUBIN, BACKTRACE, DEVICES, PROCESSORS, GRIDS, BLOCKS, WARPS, LANES, PARAMETERS = (
    0x80000000 + number for number in (7, 8, 9, 11, 12, 13, 14, 15, 18)
)
STEERING = {PROGBITS, SYMTAB, DEVICES, PROCESSORS, GRIDS, BLOCKS, WARPS, LANES}
ILLEGAL_ADDRESS = 14
INSTRUCTION = 16


def dump_request(path, hang=False):
    return json.dumps({"dump": str(path), "hang": hang}).encode() + b"\n"


def grids_in(reply):
    """Each grid as a dictionary of its lines, with `device` parsed."""
    assert (reply.fingerprint, reply.location) == ("0" * 16, "")
    grids = []
    for line in reply.text.split("\n")[:-1]:
        word, rest = line.split(" ", 1)
        if word == "kernel":
            grids.append({})
        grids[-1][word] = json.loads(rest) if word == "device" else rest
    whole, ended = ["kernel", "grid", "block", "arguments", "device"], ["kernel", "device"]
    assert all(list(grid) in (whole, ended) for grid in grids)
    return grids


def frames_of(grid):
    """Each frame's function without its parameters, and its line."""
    stack = grid["device"]["stack"]
    return [(frame.get("function", "").split("(")[0], frame.get("line")) for frame in stack]


def table_offset(elf):
    return struct.unpack_from("<Q", elf, 0x28)[0]


def sections_of(elf):
    (count,) = struct.unpack_from("<H", elf, 0x3C)
    start = table_offset(elf)
    return [Section(*row) for row in SECTION.iter_unpack(elf[start : start + count * SECTION.size])]


def regions_of(elf, start=0):
    """The parts that steer a reader, within the cubins too, each as its start and size."""
    sections = sections_of(elf)
    regions = [(start, 64), *[(start + table_offset(elf), len(sections) * SECTION.size)] * 3]
    for section in sections:
        data = elf[section.offset : section.offset + section.size]
        if section.type == CUBIN and data.startswith(b"\x7fELF"):
            regions += regions_of(data, start + section.offset)
        elif data and section.type in STEERING and not section.flags:
            regions.append((start + section.offset, len(data)))
    return regions


def damage(dump, chance, count):
    """Yields copies with a few bytes changed."""
    regions = regions_of(dump)
    for _ in range(count):
        damaged = bytearray(dump)
        start, size = chance.choice(regions)
        for _ in range(chance.choice([1, 2, 8, 40])):
            place = chance.randrange(min(size, chance.choice([128, size])))
            damaged[start + place] = chance.choice([0, 0x7F, 0xFF, chance.randrange(256)])
        yield damaged


class Cubin:
    """A compiler's cubin, given addresses as the driver gives them when it loads one."""

    def __init__(self, path, base=0x7F0000000000):
        self.image = bytearray(path.read_bytes())
        self.sections = sections_of(self.image)
        for index, section in enumerate(self.sections):
            if section.flags & EXECUTABLE:
                self.sections[index] = section._replace(address=base + section.offset)
                place = table_offset(self.image) + index * SECTION.size
                SECTION.pack_into(self.image, place, *self.sections[index])
        self.symbols = {}
        values = self.move_symbols()
        for section in self.sections:
            if section.type in (REL, RELA):
                self.relocate(section, values)

    def move_symbols(self):
        table = next(section for section in self.sections if section.type == SYMTAB)
        values = []
        for place in range(table.offset, table.offset + table.size, SYMBOL.size):
            name, info, other, section, value, size = SYMBOL.unpack_from(self.image, place)
            value += self.sections[section].address if section < len(self.sections) else 0
            SYMBOL.pack_into(self.image, place, name, info, other, section, value, size)
            start = self.sections[table.link].offset + name
            self.symbols[self.image[start : self.image.index(0, start)].decode()] = value
            values.append(value)
        return values

    def relocate(self, table, values):
        """Only whole addresses matter here, since the code never runs."""
        for row in range(table.offset, table.offset + table.size, table.row_size):
            offset, kind, symbol = struct.unpack_from("<QII", self.image, row)
            place = self.sections[table.info].offset + offset
            if kind == 2:
                source = row + 16 if table.type == RELA else place
                (addend,) = struct.unpack_from("<Q", self.image, source)
                struct.pack_into("<Q", self.image, place, values[symbol] + addend)

    def instructions(self, offset, pattern):
        """The addresses of those that have these bytes at this offset."""
        return [
            section.address + at
            for section in self.sections
            if section.address
            for at in range(0, section.size, INSTRUCTION)
            if self.image.startswith(pattern, section.offset + at + offset)
        ]


@dataclass
class Warp:
    pc: int
    error_pc: int = 0
    exception: int = 0
    calls: tuple[int, ...] = ()
    block: tuple[int, ...] = (0, 0, 0)
    thread: tuple[int, ...] = (0, 0, 0)


class Dump:
    """Has the shortest rows that any driver writes, and one multiprocessor on each device."""

    def __init__(self, *cubins, devices=1):
        self.tables = [(0, 0, 0, [])]
        self.devices = self.add(DEVICES, 0, 0, [bytes(72)] * devices)
        self.grids = [self.add(GRIDS, self.devices, i, []) for i in range(devices)]
        self.processors = [
            self.add(PROCESSORS, self.devices, i, [bytes(8)]) for i in range(devices)
        ]
        self.blocks = [self.add(BLOCKS, table, 0, []) for table in self.processors]
        for cubin in cubins:
            self.add(CUBIN, 0, 0, [cubin.image])

    def add(self, kind, link, info, rows):
        self.tables.append((kind, link, info, rows))
        return len(self.tables) - 1

    def append(self, table, row):
        self.tables[table][3].append(row)
        return len(self.tables[table][3]) - 1

    def launch(self, entry, *warps, block=(64, 1, 1), arguments=b"", device=0):
        number = len(self.tables[self.grids[device]][3]) + 1
        row = struct.pack("<Q16xQ40x6I8x", number, entry, 9, 8, 7, *block)
        self.add(PARAMETERS, self.grids[device], self.append(self.grids[device], row), [arguments])
        for warp in warps:
            index = self.append(self.blocks[device], struct.pack("<Q3I4x", number, *warp.block))
            row = struct.pack("<Q4xIIII4x", warp.error_pc, 1, 1, 0, bool(warp.error_pc))
            table = self.add(WARPS, self.blocks[device], index, [row])
            lane = struct.pack("<Q12x4I12x", warp.pc, *warp.thread, warp.exception)
            calls = [struct.pack("<8xQ8x", address) for address in warp.calls]
            self.add(BACKTRACE, self.add(LANES, table, 0, [lane]), 0, calls)
        return self

    def fault_of_ended_warp(self, address):
        self.tables[self.processors[0]][3][0] = struct.pack("<8xIIQ", ILLEGAL_ADDRESS, 1, address)
        return self

    def write(self, path):
        """The number of sections goes in the first one, as it does when there are many."""
        body, headers = bytearray(), [SECTION.pack(*[0] * 5, len(self.tables), *[0] * 4)]
        for kind, link, info, rows in self.tables[1:]:
            data, row_size = b"".join(rows), len(rows[0]) if rows else 0
            headers += [
                SECTION.pack(0, kind, 0, 0, 64 + len(body), len(data), link, info, 0, row_size)
            ]
            body += data
        header = struct.pack(
            "<16sHH20xQ10xHHH", b"\x7fELF\2\1\1\x33", 4, 190, 64 + len(body), 64, 0, 0
        )
        path.write_bytes(header + body + b"".join(headers))
        return path
