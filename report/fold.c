#include "report/fold.h"

#include <string.h>

#include "common/fortran_name.h"
#include "report/launch_stub.h"
#include "report/libraries.h"
#include "report/record.h"
#include "report/runtime_frames.h"
#include "report/text.h"

typedef struct {
    const char *module; /* the file name alone */
    const char *function;
    const char *file;
} Place;

/* Python wheels put a hash in a bundled library's name: libcudart-9335f6a2.so.12. */
static const char *const CUDA_MODULES[] = {"libcuda.so", "libcudart.so", "libcudart-",
                                           "libucm_cuda.so", NULL};

/* Static cudart's inner functions in CUDA 13, 12 and 11, then what nvcc generates. */
static const char *const CUDART_FUNCTIONS[] = {
    "libcudart_static_",
    "__cudart",
    "cudart::",
    "__cuda",
    "__sti____cudaRegisterAll",
    "__nv_cudaEntityRegisterCallback",
    NULL,
};

/* Entry points, and the overloads of cuda_runtime.h. Users start names with "cuda" too. */
static const char *const RUNTIME_FAMILIES[] = {
    "cudaMalloc",
    "cudaFree",
    "cudaMem",
    "cudaHostAlloc",
    "cudaHostGet",
    "cudaLaunch",
    "cudaFunc",
    "cudaEventCreate",
    "cudaGetSymbol",
    "cudaOccupancy",
    "cudaGraph",
    "cudaStreamAttach",
    NULL,
};

static const char *const TOOLKIT_NAMESPACES[] = {
    "thrust::", "cub::", "cuda::std::", "cuda::__", "cudacheck::", NULL};
static const char *const TOOLKIT_HEADERS[] = {"cuda_runtime.h", "cuda_runtime_api.h", "cudacheck.h",
                                              NULL};
static const char *const TOOLKIT_PATHS[] = {
    ".cudafe1.stub.c",  "/include/crt/",
    "/include/cccl/",   "/include/thrust/",
    "/include/cub/",    "/include/cuda/std/",
    "/include/cuda/__", "/thrust/thrust/",
    "/cub/cub/",        NULL,
};

/* Device code also inlines intrinsics from all over the toolkit, and Triton's own library. */
static const char *const DEVICE_PATHS[] = {
    "/targets/x86_64-linux/include/",
    "/targets/sbsa-linux/include/",
    "/usr/local/cuda/include/",
    "/nvidia/cuda_runtime/include/",
    "/nvidia/cu13/include/",
    "/include/cooperative_groups",
    "/triton/language/",
    NULL,
};
static const char *const DEVICE_HEADERS[] = {
    "device_atomic_functions.h",
    "device_functions.h",
    "cuda_fp16.h",
    "cuda_bf16.h",
    "cuda_fp8.h",
    "sm_20_",
    "sm_30_intrinsics.h",
    "sm_32_",
    "sm_35_",
    "sm_60_atomic_functions.h",
    "sm_61_intrinsics.h",
    "curand_kernel.h",
    NULL,
};

static const char *const SYSTEM_NAMESPACES[] = {"std::", "__gnu_cxx::", NULL};
static const char *const SYSTEM_PATHS[] = {"/include/c++/", "-linux-gnu/c++/",
                                           "/bits/string_fortified.h", "/bits/stdio2.h", NULL};

static Place place_of(const json_t *finding, const json_t *frame) {
    return (Place){text_file_name(record_text(frame_module(finding, frame), "path")),
                   record_text(frame, "function"), record_text(frame, "file")};
}

static bool is_checker(Place place) {
    return text_starts_with(place.module, "libcudacheck.so");
}

bool fold_is_checker(const json_t *finding, const json_t *frame) {
    return is_checker(place_of(finding, frame));
}

bool fold_is_main(const json_t *frame) {
    const char *function = record_text(frame, "function");
    return text_equals(function, "main") || text_starts_with(function, "main.cold");
}

static bool is_inside_cudart(Place place) {
    return text_starts_with_any(place.function, CUDART_FUNCTIONS);
}

static bool is_toolkit(Place place) {
    return text_starts_with_any(place.module, CUDA_MODULES) || is_inside_cudart(place) ||
           is_device_stub(place.function) ||
           text_starts_with_any(place.function, TOOLKIT_NAMESPACES) ||
           text_starts_with_any(text_file_name(place.file), TOOLKIT_HEADERS) ||
           text_contains_any(place.file, TOOLKIT_PATHS);
}

static bool is_system(Place place) {
    return is_system_library(place.module) ||
           text_starts_with_any(place.function, SYSTEM_NAMESPACES) ||
           text_contains_any(place.file, SYSTEM_PATHS);
}

/* cudart has no line information, so a function that has some is the user's whatever its name. */
static bool is_runtime_entry(Place place, Place callee, const char *call) {
    if (place.file || !text_starts_with(place.function, "cuda"))
        return false;
    bool has_c_name = !strchr(place.function, '(');
    return text_starts_with_any(place.function, RUNTIME_FAMILIES) ||
           text_equals(place.function, call) || (has_c_name && is_inside_cudart(callee));
}

static bool is_language_runtime(Place place) {
    return is_runtime_library(place.module) || is_runtime_function(place.function, place.file);
}

/* The runtimes are written in C. */
static bool is_surely_users(Place place) {
    return (place.file || (place.function && strpbrk(place.function, ":("))) &&
           !is_toolkit(place) && !is_system(place) && !is_checker(place);
}

/* A static runtime's inner functions may have any name, but they have no lines, and lie above one
 * that is known. Returns the index past the outermost of its frames at the top of the stack. */
static size_t skip_static_runtime(const json_t *finding, const json_t *stack) {
    size_t end = 0;
    Place callee = {0};
    for (size_t i = 0; i < json_array_size(stack); i++) {
        Place place = place_of(finding, json_array_get(stack, i));
        bool is_known = is_runtime_function(place.function, place.file);
        if (runtime_function_calls_back(place.function) || (!is_known && is_surely_users(place)))
            break;
        if ((is_known || is_mpi_binding_of(place.function, callee.function)) &&
            !is_runtime_library(place.module))
            end = i + 1;
        callee = place;
    }
    return end;
}

/* The index of the first frame that the user wrote; the stack's size when there is none. */
static size_t find_top(const json_t *finding, const json_t *stack) {
    const char *call = record_text(json_object_get(finding, "call"), "name");
    const char *kernel = record_text(json_object_get(finding, "kernel"), "name");
    /* A driver API program has no host stubs, and may well name a function after its kernel. */
    bool through_runtime = text_starts_with(call, "cuda") || text_starts_with(call, "__cuda");
    /* The call that a fault surfaced in tells nothing of the launch, but a C++ name does. */
    if (finding_blames_launch(finding))
        through_runtime = kernel && strchr(kernel, '(');
    bool past_host_stub = false;
    Place callee = {0};
    size_t top = skip_static_runtime(finding, stack);
    for (; top < json_array_size(stack); top++) {
        Place place = place_of(finding, json_array_get(stack, top));
        if (is_toolkit(place) || is_runtime_entry(place, callee, call))
            through_runtime |= !text_starts_with(place.module, "libcuda.so");
        else if (!past_host_stub &&
                 (is_host_stub_of(place.function, callee.function) ||
                  (through_runtime && is_named_like_kernel(place.function, kernel))))
            past_host_stub = true;
        else if (!is_checker(place) && !is_system(place) && !is_language_runtime(place))
            break;
        callee = place;
    }
    return top;
}

/* A Fortran compiler writes a main of its own, which only calls the main program. */
static bool is_generated_main(const json_t *stack, size_t index) {
    const char *callee = record_text(json_array_get(stack, index - 1), "function");
    return text_equals(callee, FORTRAN_MAIN) ||
           is_fortran_source(record_text(json_array_get(stack, index), "file"));
}

/* The index past the user's outermost frame: main, or the first function of a thread. */
static size_t find_bottom(const json_t *finding, const json_t *stack, size_t top) {
    size_t bottom = 0;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        Place place = place_of(finding, json_array_get(stack, i));
        if (fold_is_main(json_array_get(stack, i)))
            return i > top && is_generated_main(stack, i) ? i : i + 1;
        if (text_starts_with(place.function, "__libc_start_") ||
            text_equals(place.function, "_start"))
            break;
        if (!is_system(place) && !is_checker(place) && !is_toolkit(place) &&
            !is_language_runtime(place))
            bottom = i + 1;
    }
    return bottom;
}

void fold_stack(const json_t *finding, json_t *stack) {
    size_t top = find_top(finding, stack);
    size_t bottom = find_bottom(finding, stack, top);
    for (size_t i = json_array_size(stack); i-- > 0;) {
        Place place = place_of(finding, json_array_get(stack, i));
        bool is_users = i >= top && i < bottom && !is_toolkit(place) && !is_language_runtime(place);
        if (is_checker(place) || (top < bottom && !is_users))
            json_array_remove(stack, i);
    }
}

/* What the compiler supplies, such as __assert_fail under -G, has no lines and a reserved name. */
bool is_users_on_device(const json_t *frame) {
    Place place = place_of(NULL, frame);
    return !is_toolkit(place) && !is_system(place) &&
           !text_contains_any(place.file, DEVICE_PATHS) &&
           !text_starts_with_any(text_file_name(place.file), DEVICE_HEADERS) &&
           (place.file || !text_starts_with(place.function, "__"));
}

void fold_device_stack(json_t *stack) {
    json_t *kept = json_array();
    bool keeps_line = false;
    bool has_line = false;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        json_t *frame = json_array_get(stack, i);
        has_line |= frame_has_line(frame);
        if (is_users_on_device(frame) && json_array_append(kept, frame) == 0)
            keeps_line |= frame_has_line(frame);
    }
    if (json_array_size(kept) && keeps_line == has_line) {
        json_array_clear(stack);
        json_array_extend(stack, kept);
    }
    json_decref(kept);
}
