"""Text that is not PTX, or is past a limit, is refused with its cause; and nothing crashes."""

import pytest
from instrument_tools import HEADER, PROGRAMS, kernel


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (b"", "line 1: expected .version, but the text ends"),
        (b"\x7fELF\x02", "line 1: expected .version, not '?'"),
        (".version x", "line 1: expected a version such as 8.0, not 'x'"),
        (".version 8.0\n.target debug", "line 2: .target names no architecture"),
        (HEADER + "/* open", "line 4: expected a declaration, but a comment has no end"),
        (HEADER + '.file 1 "open\n', "line 4: expected a path in quotes, but a string has no end"),
        (HEADER + ".entry k() {\nret;\n", "line 5: expected '}', but the text ends"),
        (HEADER + ".func f() {}\n.func f() {}", "line 5: f is defined twice"),
        (kernel("mov.b32 %r1, %r2\nret;"), "line 8: expected ',' or ';', not 'ret'"),
        (kernel("ld.b32 %r1, [%rd1);"), "line 7: expected ']', not ')'"),
        (kernel("@%p9 ret;"), "line 7: expected a declared predicate, not '%p9'"),
        (kernel("a: a: ret;"), "line 7: a is declared twice"),
        (kernel(".reg .pred %q<9>; .reg .pred %q<2>;"), "line 7: %q<> is declared twice"),
        (kernel("{" * 10**6), "line 7: scopes nest more than 100 deep"),
        (kernel("mov.b32 %r1, " + "(" * 10**6), "line 7: brackets nest more than 100 deep"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else None,
)
def test_a_refusal_gives_the_line_and_the_cause(text, problem, ptx_tool):
    assert ptx_tool.refusal("print", text) == problem


def test_a_text_past_the_size_limit_is_refused(ptx_tool, tmp_path):
    with open(tmp_path / "large.ptx", "wb") as file:
        file.truncate((256 << 20) + 1)
    assert ptx_tool.refusal("print", tmp_path / "large.ptx") == "the text is larger than 256 MiB"


def test_nesting_up_to_the_limit_is_taken(ptx_tool):
    assert "\tret;\n}" in ptx_tool("flatten", kernel("{" * 99 + "ret;" + "}" * 99))


def test_an_endless_chain_of_locations_keeps_its_ends(ptx_tool):
    chain = ".loc 1 1 0\n" + "".join(
        f".loc 1 {line + 1} 0, function_name f, inlined_at 1 {line} 0\n" for line in range(1, 1000)
    )
    _, *frames = ptx_tool("locations", kernel(chain + "ret;")).split()
    assert (len(frames), frames[0], frames[-1]) == (250, "@?:1000", "@?:1")


def test_a_long_function_takes_an_edit_at_every_access(ptx_tool):
    count = 50_000
    body = "@%p1 bra out; ld.global.b32 %r1, [%rd1];\n" * count + "out: ret;"
    assert ptx_tool("detour", kernel(body)).count("ld.global") == 2 * count


def test_damage_to_hand_written_ptx_never_crashes(ptx_tool):
    assert 100 < int(ptx_tool("damage", PROGRAMS / "by_hand.ptx", 1500)) < 1400


def test_damage_to_compiled_ptx_never_crashes(ptx_tool, toolchain):
    ptx = toolchain.ptx(PROGRAMS / "features.cu", "-lineinfo")
    assert 20 < int(ptx_tool("damage", ptx, 300)) < 280
