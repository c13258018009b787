// The fatbins, kernels and variables that nvcc's start-up code registers. A fatbin is handed to
// the driver when something in it is first used.
#pragma once

#include "tests/sim/runtime/call.h"

// The function is a kernel's host stub, or a handle that this has returned. A kernel that failed
// to load fails again with no driver call.
int registry_find_kernel(const void *function, CUkernel *kernel);
// Returns NULL for a function that nvcc did not register.
const void *registry_find_stub(CUfunction function);
int registry_find_variable(const void *symbol, void **pointer, size_t *size);

// nvcc declares these only for C++.
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
char __cudaInitModule(void **handle);
void __cudaRegisterFunction(void **handle, const char *stub, char *unused, const char *name);
void __cudaRegisterVar(void **handle, char *symbol, char *unused, const char *name, int external,
                       size_t size);
void __cudaRegisterManagedVar(void **handle, void **pointer, char *unused, const char *name,
                              int external, size_t size);
