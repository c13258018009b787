#include "report/kernel_owner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/spelling.h"
#include "report/text.h"
#include "symbolize/demangle.h"

static const char *const NAMESPACES[] = {
    "thrust",
    "cub",
    "cute",
    "at",
    "at_cuda_detail",
    "c10",
    "c10d",
    "caffe2",
    "torch",
    "Eigen",
    "Kokkos",
    "RAJA",
    "xla",
    "stream_executor",
    "tensorflow",
    "onnxruntime",
    "tensorrt_llm",
    "raft",
    "rmm",
    "cudf",
    "cuco",
    "flash",
    "pytorch_flash",
    "flashinfer",
    "fbgemm_gpu",
    "vllm",
    "curand",
    "transformer_engine",
    NULL,
};

/* Of a namespace or of a kernel. The closed libraries name many after an architecture. */
static const char *const PREFIXES[] = {
    "cutlass",       "nccl",          "cublas",       "cudnn",        "cusparse",
    "cusolver",      "cufft",         "cutensor",     "nvshmem",      "nvjet_",
    "magma_",        "xmma_",         "cask_",        "THRUST_",      "CUB_",
    "fmha_cutlass",  "maxwell_sgemm", "volta_sgemm",  "volta_dgemm",  "volta_fp16_",
    "turing_fp16_",  "ampere_sgemm",  "ampere_dgemm", "ampere_fp16_", "ampere_bf16_",
    "ampere_scudnn", "volta_scudnn",  NULL,
};

/* Namespaces that only make a name private to its file. */
static const char *const PRIVATE[] = {"_GLOBAL__N", "_INTERNAL_", NULL};

static const char *const LAMBDAS[] = {"{lambda", "'lambda", "__nv_dl_", "__nv_hdl_", NULL};

/* Takes the next part of a mangled name, which is written as its length and its characters. */
static Word take_identifier(const char **at) {
    *at += strspn(*at, "NL");
    if (!isdigit((unsigned char)**at))
        return word_of("");
    char *start;
    size_t length = strtoul(*at, &start, 10);
    length = strnlen(start, length);
    *at = start + length;
    return (Word){start, length};
}

static bool is_library_namespace(Word word) {
    for (const char *const *name = NAMESPACES; *name; name++) {
        if (word_is(word, *name))
            return true;
    }
    return false;
}

/* cuBLAS has kernels with plain names, which take a private type such as cublasGemvParams. */
static bool takes_cublas_parameters(const char *symbol) {
    for (const char *at = strstr(symbol, "cublas"); at; at = strstr(at + 1, "cublas")) {
        const char *digits = at;
        while (digits > symbol && isdigit((unsigned char)digits[-1]))
            digits--;
        Word type = take_identifier(&digits);
        if (memmem(type.start, type.length, "Params", strlen("Params")))
            return true;
    }
    return false;
}

bool kernel_is_of_library(const char *symbol) {
    symbol = without_static_prefix(symbol);
    if (!is_mangled(symbol))
        return text_starts_with_any(symbol, PREFIXES) || strstr(symbol, "_xmma_");
    const char *at = symbol + strlen("_Z");
    Word outermost = take_identifier(&at);
    while (text_starts_with_any(outermost.start, PRIVATE) && outermost.length)
        outermost = take_identifier(&at);
    bool is_namespace = symbol[strlen("_Z")] == 'N' && take_identifier(&at).length;
    return (is_namespace && is_library_namespace(outermost)) ||
           text_starts_with_any(outermost.start, PREFIXES) || takes_cublas_parameters(symbol);
}

bool kernel_involves_lambda(const char *name) {
    return text_contains_any(name, LAMBDAS) || (is_mangled(name) && strstr(name, "EUl"));
}
