"""C cannot list a header's names, so this sees that test_cuda_abi.c leaves none out."""

import re


def test_every_constant_and_struct_is_checked(project_root):
    header = (project_root / "shim/api/cuda_abi.h").read_text()
    checks = (project_root / "tests/unit/test_cuda_abi.c").read_text()
    constants = re.findall(r"^ +([A-Z][A-Z0-9_]+)\b", header, re.M)
    # A side is checked as a part of its copy.
    structs = re.findall(r"^\} (\w+)(?<!Side);", header, re.M)
    assert constants
    assert structs
    assert {*constants, *structs} - set(re.findall(r"\w+", checks)) == set()
