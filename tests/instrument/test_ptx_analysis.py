"""What the passes are told of control flow, registers, variables and memory accesses."""

import random

import pytest
from instrument_tools import kernel

GRAPHS = {
    "empty": ("", ["0 to; from; under; over 0; leaves"]),
    "diamond": (
        "@%p1 bra right; unused: mov.b32 %r1, 1; bra join; right: mov.b32 %r1, 2; join: ret;",
        [
            "0 to 1 2; from; under; over 0 1 2 3",
            "1 to 3; from 0; under 0; over 1",
            "2 to 3; from 0; under 0; over 2",
            "3 to; from 1 2; under 0; over 3; leaves",
            "4 to; from; under; over 4; unreached leaves",
        ],
    ),
    "loops": (
        "top: @%p1 exit; self: @%p2 bra self; @%p3 bra top; @%p4 bra next; next:",
        [
            "0 to 1; from; under; over 0 1 2 3 4 5",
            "1 to 2; from 0 3; under 0; over 1 2 3 4 5; loop leaves",
            "2 to 3 2; from 1 2; under 1 0; over 2 3 4 5; loop",
            "3 to 4 1; from 2; under 2 1 0; over 3 4 5; loop",
            "4 to 5; from 3; under 3 2 1 0; over 4 5",
            "5 to; from 4; under 4 3 2 1 0; over 5; leaves",
        ],
    ),
    "table": (
        "t: .branchtargets a, b, a; brx.idx %r1, t; bra b; a: trap; b:",
        [
            "0 to 2 3; from; under; over 0 2 3",
            "1 to 3; from; under; over 1; unreached",
            "2 to; from 0; under 0; over 2; leaves",
            "3 to; from 0 1; under 0; over 3; leaves",
        ],
    ),
    "same-name": (
        "{ a: @%p1 bra a; } { bra a; a: }",
        [
            "0 to 1; from; under; over 0 1 2 3",
            "1 to 2 1; from 0 1; under 0; over 1 2 3; loop",
            "2 to 3; from 1; under 1 0; over 2 3",
            "3 to; from 2; under 2 1 0; over 3; leaves",
        ],
    ),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_blocks_edges_and_dominators(name, ptx_tool):
    body, expected = GRAPHS[name]
    assert ptx_tool.lines("graph", kernel(body)) == expected


def reached(edges, starts, without=None):
    seen, todo = set(), list(starts)
    while todo:
        node = todo.pop()
        if node not in seen and node != without:
            seen.add(node)
            todo += edges[node]
    return seen


@pytest.mark.parametrize("seed", range(20))
def test_dominators_and_loops_of_a_tangle_meet_their_definitions(seed, ptx_tool):
    choose = random.Random(seed)
    body = "".join(
        f"L{i}: {choose.choice(['@%p1'] * 5 + [''])} bra L{choose.randrange(max(i - 6, 0), 40)};"
        for i in range(40)
    )
    rows = [line.split(";") for line in ptx_tool("graph", kernel(body)).splitlines()]
    edges = [[int(word) for word in row[0].split()[2:]] for row in rows]
    live = reached(edges, [0])
    for node in live:
        assert {int(word) for word in rows[node][3].split()[1:]} == live - reached(edges, [0], node)
        assert ("loop" in rows[node][4]) == (node in reached(edges, edges[node]))


COPY = "cp.async.ca.shared.global"
BULK = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
FILLED = "write shared [%r1] 16/16"
ACCESSES = {
    "ld.global.nc.L1::evict_last.L2::128B.u8 %r1, [%rd1+-1]": "read global [%rd1+-1] 1/1 value=%r1",
    "ld.v2.f64 {%rd2, _}, [%rd1 + 2*8]": "read generic [%rd1+16] 16/16 value={%rd2, _}",
    "ld.global.v8.f32 {_,_,_,_,_,_,_,_}, [64]": (
        "read global [64] 32/32 value={_, _, _, _, _, _, _, _}"
    ),
    "ld.global.L2::cache_hint.b16 %h1, [%rd1], %rd2": "read global [%rd1] 2/2 value=%h1",
    "ld.const.b32 %r1, [table+4]": "read const [table+4] 4/4 value=%r1",
    "ldu.global.f32 %r1, [%rd1]": "read global [%rd1] 4/4 value=%r1",
    "ld.acquire.gpu.b128 q, [%rd1]": "read generic [%rd1] 16/16 value=q ordered",
    "ld.param.u64 %rd1, [arg]": "",
    "st.weak.local.b16 [%rd1], 5": "write local [%rd1] 2/2 value=5",
    "st.volatile.shared::cta.u32 [%r1], %r2": "write shared [%r1] 4/4 value=%r2 ordered",
    "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%r1], %r2, [%r3]": (
        "write cluster [%r1] 4/4 value=%r2"
    ),
    "atom.global.cas.b64 %rd2, [%rd1], %rd3, %rd4": "update global [%rd1] 8/8 ordered",
    "atom.add.noftz.f16x2 %r1, [%rd1], %r2": "update generic [%rd1] 4/4 ordered",
    "red.global.v2.bf16x2.add.noftz [%rd1], {%r1, %r2}": "update global [%rd1] 8/8 ordered",
    "red.shared.add.noftz.f16 [%r1], %h1": "update shared [%r1] 2/2 ordered",
    f"{COPY} [%r1], [%rd1], 16": f"read global [%rd1] 16/16; {FILLED}",
    f"{COPY} [%r1], [%rd1], 16, 12": f"read global [%rd1] 12/16; {FILLED}",
    f"{COPY} [%r1], [%rd1], 16, 0": FILLED,
    f"{COPY} [%r1], [%rd1], 16, %r2": f"read global [%rd1] 16/16 length=%r2; {FILLED}",
    f"{COPY} [%r1], [%rd1], 16, !%p1": f"read global [%rd1] 16/16 ignored=!%p1; {FILLED}",
    f"{COPY}.L2::cache_hint [%r1], [%rd1], 16, %rd2": f"read global [%rd1] 16/16; {FILLED}",
    f"{COPY}.L2::cache_hint [%r1], [%rd1], 16, 4, %rd2": f"read global [%rd1] 4/16; {FILLED}",
    f"{BULK} [%r1], [%rd1], %r2, [%r3]": (
        "read global [%rd1] 0/16 length=%r2; write cluster [%r1] 0/16 length=%r2"
    ),
    "cp.async.bulk.global.shared::cta.bulk_group [%rd1], [%r1], 256": (
        "read shared [%r1] 256/16; write global [%rd1] 256/16"
    ),
    "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%rd1], [%r1], 32": (
        "read shared [%r1] 32/16; update global [%rd1] 32/16 ordered"
    ),
    "cp.async.bulk.prefetch.L2.global [%rd1], 64": "",
    "cp.async.wait_group 0": "",
    "cp.async.mbarrier.arrive.shared.b64 [%r1]": "",
    "prefetch.global.L2 [%rd1]": "",
    "wmma.load.a.sync.aligned.row.m8n8k4.global.f64 {%rd2}, [%rd1]": "",
    "wmma.store.d.sync.aligned.row.m8n8k4.global.f64 [%rd1], {%rd2, %rd3}": "unseen global",
    "stmatrix.sync.aligned.m8n8.x1.b16 [%rd1], {%r1}": "unseen shared",
    "st.bulk.weak.shared::cta [%r1], 64, 0": "unseen shared",
    "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%rd1, {%r2}], [%r1]": "unseen global",
    "st.global.u32 table[1], %r1": "unseen global",
    "teleport.b32 [%rd1], %r1": "unseen global; unseen shared",
    "teleport.b32 %r2, %r1": "",
}
EFFECTS = {
    "@!%p1 add.s32 %r1, %r2, %tid.x": ">%r1 <%p1 <%r2 solitary",
    "setp.lt.and.s32 %p1|%p2, %r1, 4, !%p3": ">%p1 >%p2 <%r1 <%p3 solitary",
    "ld.v2.b32 {%r1, %r2}, [%rd1+8]": ">%r1 >%r2 <%rd1 solitary",
    "st.b32 [%rd1], %r1": "<%rd1 <%r1 solitary",
    "sust.b.1d.b32.trap [%rd1, {%r1}], {%r2}": "<%rd1 <%r1 <%r2 solitary",
    f"{COPY} [%r1], [%rd1], 4": "<%r1 <%rd1 solitary",
    "ld.param.u64 %rd1, [arg]": ">%rd1 solitary",
    "st.param.b32 [passed], %r1": "<%r1",
    "add.cc.u32 %r1, %r2, 1": ">%r1 <%r2",
    "addc.u32 %r1, %r2, 1": ">%r1 <%r2",
    "cp.async.wait_all": "",
    "bar.sync %r1": "<%r1",
    "bar.warp.sync %r1": "<%r1",
    "bar.red.popc.u32 %r1, 0, %p1": ">%r1 <%p1",
    "shfl.sync.up.b32 %r1|%p1, %r2, 1, 0, %r3": ">%r1 >%p1 <%r2 <%r3",
    "nanosleep.u32 %r1": "<%r1",
    "wgmma.mma_async.sync.aligned {%r1}, %rd1": ">%r1 <%r1 <%rd1",
    "call (%r1), f, (%r2)": ">%r1 <%r2 calls f",
    "call %rd1, (%r2), prototype": "<%rd1 <%r2",
    "teleport %r1, %r2": ">%r1 <%r2",
}


@pytest.mark.parametrize(("verb", "cases"), [("accesses", ACCESSES), ("effects", EFFECTS)])
def test_each_instruction_is_described(verb, cases, ptx_tool):
    body = ".reg .b128 q; .param .b32 passed;" + "".join(f"{each};\n" for each in cases)
    module = kernel(body, ".const .b32 table[2]; .extern .func (.reg .b32 r) f(.reg .b32 a);")
    assert dict(zip(cases, ptx_tool.lines(verb, module))) == cases


def test_a_variable_has_its_size_and_alignment(ptx_tool):
    before = """.global .v4 .f32 a[2][3]; .extern .shared .align 16 .b8 b[]; .const .u16 c, d[2*4];
        .extern .global .b8 e[]; .visible .global .align 8 .b8 e[24];"""
    body = "".join(f"mov.u64 %rd1, {name};" for name in "abcde")
    body += "{ .local .b64 a; mov.u64 %rd1, a; } mov.u64 %rd1, a+4; mov.u64 %rd1, arg;"
    assert ptx_tool.lines("symbols", kernel(body, before)) == [
        *("a 96/16", "b 0/16", "c 2/2", "d 16/2", "e 24/8"),
        *("a 8/8", "a 96/16", "arg 8/8"),
    ]
