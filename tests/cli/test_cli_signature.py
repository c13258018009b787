"""What the helper reads from a kernel's name."""

import json
import random
import shutil

import pytest
from cli_tools import tool

TYPES = {
    "pointer": [
        "float *",
        "const volatile char *const *",
        "int *__restrict__",
        "int &",
        "float (*)[4]",
        "Pair<int, Pair<void (*)(int, int), S>> *",
        "Hidden *",
        "void (**)(int)",
        "void (*(*)[3])(int)",
        "int S::**",
    ],
    "scalar": [
        "const unsigned long long",
        "bool",
        "double",
        "void (*)(int *, int *)",
        "int *(*)(int)",
        "void (*(*)(int))(char)",
        "int *S::*",
        "void (S::*)(int *) const",
        "decltype(nullptr)",
    ],
    "struct": ["S", "E", "Hidden", "Pair<int *, int *>", "Pair<void (*)(int), float (*)[2]>"],
}
PRELUDE = """
struct S {}; enum E {}; namespace { struct Hidden {}; }
template <class, class> struct Pair {};
template <class... T> void pack(int, T...) {}
template void pack<>(int);
template void pack<S, int *>(int, S, int *);
"""


@pytest.fixture
def signatures(ask):
    def signatures(*symbols):
        replies = ask(*(json.dumps({"parameters": name}).encode() + b"\n" for name in symbols))
        assert {(reply.fingerprint, reply.location) for reply in replies} == {("0" * 16, "")}
        return [reply.text.split("\n")[:-1] for reply in replies]

    return signatures


def classes(lines):
    return [line.split("\t")[0] for line in lines]


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_random_lists_of_parameters(signatures, tmp_path):
    chance = random.Random(3)
    choices = [(kind, text) for kind, texts in TYPES.items() for text in texts]
    lists = [chance.choices(choices, k=chance.randrange(7)) for _ in range(100)]
    source = "".join(
        f"void k{number:03}({', '.join(text for _, text in parameters)}) {{}}\n"
        for number, parameters in enumerate(lists)
    )
    (tmp_path / "a.cpp").write_text(PRELUDE + source)
    tool("c++", "-c", "a.cpp", cwd=tmp_path)
    symbols = [line.split()[-1] for line in tool("nm", tmp_path / "a.o").splitlines()]
    ordered = [next(s for s in symbols if f"4k{number:03}" in s) for number in range(len(lists))]
    expected = [["named", *(kind for kind, _ in parameters)] for parameters in lists]
    assert [classes(lines) for lines in signatures(*ordered)] == expected
    packs = signatures(*(symbol for symbol in symbols if "4pack" in symbol))
    assert sorted(packs) == [
        ["named", "scalar\tint"],
        ["named", "scalar\tint", "struct\tS", "pointer\tint*"],
    ]


KINDS = {
    "__nv_static_25__258272ac_4_s_cu_fd97b662__Z2stPfi": ["named", "pointer", "scalar"],
    "_ZN36_GLOBAL__N__258272ac_4_s_cu_fd97b6622anEPi": ["named", "pointer"],
    "_Z4cubePf": ["named", "pointer"],
    "_Z2atPf": ["named", "pointer"],
    "_ZN4atom4moveEPf": ["named", "pointer"],
    "_Z4minePN6thrust7complexIfEE": ["named", "pointer"],
    "_Z4mine17cublasOperation_t": ["named", "struct"],
    "_Z2laIZ4mainEUlPiE_EvT_S0_": ["lambda", "struct", "pointer"],
    "_Z1k17__nv_dl_wrapper_tIiE": ["lambda", "struct"],
    "_ZN2at6native4fillEPf": ["library", "pointer"],
    "_ZN12_GLOBAL__N_13cub4scanEPf": ["library", "pointer"],
    "_Z6kernel16cublasGemvParamsIfE": ["library", "struct"],
    "ncclDevKernel_Generic": ["library"],
    "sm90_xmma_gemm_f32": ["library"],
    "_ZN6thrust1kE" + "Pi" * 50000 + "?": ["library"],
    "add_kernel": ["untyped"],
    "f": ["untyped"],
    "": ["untyped"],
    "_Z3bad?": ["untyped"],
    "_Z1kiz": ["untyped"],
    "__nv_static_99999999999999999999_x": ["untyped"],
}


def test_whose_kernel(signatures):
    assert [classes(lines) for lines in signatures(*KINDS)] == list(KINDS.values())


def test_damaged_names_get_whole_lines(signatures):
    chance = random.Random(4)
    names = []
    for _ in range(2000):
        letters = list(chance.choice(list(KINDS))[:60] or "_")
        for _ in range(chance.randrange(1, 4)):
            letters[chance.randrange(len(letters))] = chance.choice("PFEIMA_019(<,)\n\t")
        names.append("".join(letters))
    for kind, *parameters in signatures(*names):
        assert kind in ("named", "lambda", "library", "untyped")
        assert set(classes(parameters)) <= set(TYPES)
