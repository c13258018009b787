#include "report/python_packages.h"

#include <string.h>

#include "report/libraries.h"
#include "report/text.h"

/* Other packages stay in view: the line to change may well be in one. */
static const char *const PACKAGES[] = {
    "torch/",     "functorch/", "triton/",      "cupy/",    "cupyx/",        "cupy_backends/",
    "jax/",       "jaxlib/",    "jax_plugins/", "jax_cuda", "numba/",        "numba_cuda/",
    "cuda/",      "nvidia/",    "numpy/",       "cffi/",    "_cffi_backend", "tensorflow/",
    "_pytest/",   "pytest/",    "pluggy/",      "IPython/", "ipykernel",     "tornado/",
    "traitlets/", "mpi4py/",    NULL,
};
static const char *const MODULES[] = {"libffi",
                                      "libtorch.so",
                                      "libtorch_cpu.",
                                      "libtorch_cuda",
                                      "libtorch_python.",
                                      "libc10",
                                      "__triton_launcher",
                                      "_ctypes.",
                                      NULL};
static const char *const GENERATED[] = {"<frozen ", "<eval_with_key>", NULL};

/* What follows the folder that packages are installed in; NULL for a path outside it. */
static const char *installed_part(const char *path) {
    static const char SITE[] = "/site-packages/";
    const char *folder = strstr(path, SITE);
    if (!folder)
        folder = strstr(path, "/dist-packages/");
    return folder ? folder + strlen(SITE) : NULL;
}

static bool is_in_framework_package(const char *path) {
    return text_starts_with_any(installed_part(path), PACKAGES) || strstr(path, "/torchinductor_");
}

static bool is_in_standard_library(const char *path) {
    return (strstr(path, "/lib/python3.") || strstr(path, "/lib64/python3.")) &&
           !installed_part(path);
}

bool module_is_interpreter(const char *path) {
    const char *name = text_file_name(path);
    return text_starts_with(name, "libpython3") || text_starts_with(name, "python3") ||
           text_equals(name, "python");
}

bool module_is_framework(const char *path) {
    return path && (is_in_framework_package(path) || is_in_standard_library(path) ||
                    text_starts_with_any(text_file_name(path), MODULES) ||
                    is_vendor_library(text_file_name(path)));
}

bool file_is_framework(const char *path) {
    return path && (is_in_framework_package(path) || is_in_standard_library(path) ||
                    text_starts_with_any(path, GENERATED) || strstr(path, "/include/pybind11/"));
}
