"""A right result and one wrong call, while PyTorch's profiler records."""

import ctypes

import torch

driver = ctypes.CDLL("libcuda.so.1")
block = ctypes.c_uint64()
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    total = torch.ones(1 << 20, device="cuda").sum().item()
    driver.cuMemAlloc_v2(ctypes.byref(block), ctypes.c_size_t(4096))  # @allocates
    status = driver.cuMemsetD8_v2(block, 0, ctypes.c_size_t(4097))  # @overruns
    driver.cuMemFree_v2(block)
print(int(total), status, any("reduce" in event.key for event in profile.key_averages()))
