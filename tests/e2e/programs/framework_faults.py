"""Bugs in Python programs that make the GPU fault. Usage: framework_faults.py NAME"""

import sys

import torch
import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def gather(out, table, offset, SIZE: tl.constexpr):
    rows = tl.arange(0, SIZE)
    values = tl.load(table + offset + rows)  # @device
    tl.store(out + rows, values)


def bad_index():
    table = torch.ones(100, device="cuda")
    picked = table[torch.tensor([1, 2, 1000], device="cuda")]
    print((picked * 2 + 1).sum().item())


def triton_out_of_bounds():
    table = torch.ones(128, device="cuda")
    out = torch.empty_like(table)
    gather[(1,)](out, table, -(1 << 38), SIZE=128)
    print((out * 2 + 1).sum().item())


globals()[sys.argv[1]]()
