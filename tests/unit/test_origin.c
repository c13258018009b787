/* Whose code a file holds, by the names that distributions and wheels give their files. */
#include "shim/base/origin.h"
#include "tests/unit/unit.h"

#define WHEELS "/venv/lib/python3.12/site-packages/"

static const struct {
    Origin origin;
    const char *path;
} FILES[] = {
    {ORIGIN_DRIVER, "/usr/lib/x86_64-linux-gnu/libcuda.so.580.65.06"},
    {ORIGIN_DRIVER, "libcuda.so"},
    {ORIGIN_RUNTIME, "/usr/local/cuda/lib64/libcudart.so.13"},
    {ORIGIN_RUNTIME, WHEELS "torchvision.libs/libcudart.41118559.so.12"},
    {ORIGIN_RUNTIME, WHEELS "torch/lib/libcudart-d0da41ae.so.11.0"},
    {ORIGIN_LIBRARY, WHEELS "nvidia/cublas/lib/libcublasLt.so.12"},
    {ORIGIN_LIBRARY, WHEELS "nvidia/cudnn/lib/libcudnn_engines_precompiled.so.9"},
    {ORIGIN_LIBRARY, WHEELS "torch/lib/libnvrtc-builtins.so.11.8"},
    {ORIGIN_LIBRARY, "/usr/lib64/libnvidia-ptxjitcompiler.so.1"},
    {ORIGIN_LIBRARY, "/usr/lib64/libnccl.so.2"},
    {ORIGIN_LIBRARY, "/opt/openmpi/lib/libmpi.so.40"},
    {ORIGIN_LIBRARY, "/opt/openmpi/lib/openmpi/mca_accelerator_cuda.so"},
    {ORIGIN_LIBRARY, "/opt/cray/pe/lib64/libmpi_gtl_cuda.so.0"},
    {ORIGIN_LIBRARY, "/usr/lib/ucx/libuct_cuda.so.0"},
    {ORIGIN_FRAMEWORK, WHEELS "torch/lib/libc10_cuda.so"},
    {ORIGIN_FRAMEWORK, WHEELS "torch/lib/libtorch_cuda.so"},
    {ORIGIN_FRAMEWORK, WHEELS "tensorflow/libtensorflow_framework.so.2"},
    {ORIGIN_FRAMEWORK, WHEELS "jax_plugins/xla_cuda12/xla_cuda_plugin.so"},
    {ORIGIN_FRAMEWORK, WHEELS "cupy_backends/cuda/api/runtime.cpython-312-x86_64-linux-gnu.so"},
    {ORIGIN_PROGRAM, ""},
    {ORIGIN_PROGRAM, "/usr/lib64/libcurl.so.4"},
    {ORIGIN_PROGRAM, "/home/ada/libmpibench.so"},
    {ORIGIN_PROGRAM, "/home/ada/libcuda_kernels.so"},
    {ORIGIN_PROGRAM, "/home/ada/libcudarts.so"},
    {ORIGIN_PROGRAM, "/home/ada/xla_benchmark"},
    {ORIGIN_PROGRAM, "/home/ada/libcuda.so.tests/app"},
    {ORIGIN_PROGRAM, "/home/ada/libtorch/libmodel.so"},
    {ORIGIN_PROGRAM, WHEELS "flash_attn_2_cuda.cpython-312-x86_64-linux-gnu.so"},
};

int main(void) {
    for (size_t i = 0; i < COUNT(FILES); i++)
        CHECK_FOR(FILES[i].path, origin_of_file(FILES[i].path) == FILES[i].origin);
    return 0;
}
