#include "report/libraries.h"

#include "report/runtime_frames.h"
#include "report/text.h"

static const char *const SYSTEM_MODULES[] = {
    "libc.so",     "libc-2.",    "libpthread.so", "libpthread-2.", "libdl.so",
    "libdl-2.",    "ld-linux",   "ld-2.",         "libstdc++.so",  "libc++.so",
    "libgcc_s.so", "libasan.so", "linux-vdso",    "libc++abi.so",  NULL,
};

/* Nobody but NVIDIA can build these with -g. */
static const char *const CLOSED_LIBRARIES[] = {
    "libcuda.so",  "libcudart",   "libcublas",   "libcudnn",      "libcufft",        "libcurand",
    "libcusolver", "libcusparse", "libcutensor", "libnccl",       "libnpp",          "libnv",
    "libcupti",    "libcufile",   "libcudss",    "libcustatevec", "libcudadebugger", NULL,
};

/* Where the system's packages put libraries. */
static const char *const SYSTEM_FOLDERS[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", NULL};

bool is_system_library(const char *file_name) {
    return text_starts_with_any(file_name, SYSTEM_MODULES);
}

bool is_vendor_library(const char *file_name) {
    return is_system_library(file_name) || is_runtime_library(file_name) ||
           text_starts_with_any(file_name, CLOSED_LIBRARIES);
}

bool is_in_system_folder(const char *path) {
    return text_starts_with_any(path, SYSTEM_FOLDERS);
}
