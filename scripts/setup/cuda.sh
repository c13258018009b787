# shellcheck shell=bash
# NVIDIA's compiler, headers and runtimes. Pins with == are wheels; those with = are conda-forge's.

# Merges the wheels into one tree with include/ and lib/, as in a toolkit.
fill_cuda() {
    local folder=$1 scratch pin wheels=() part runtimes
    scratch=$(scratch_folder)
    mkdir -p "$folder/lib"
    for pin in "${@:2}"; do
        if [[ $pin = *==* ]]; then
            wheels+=("$pin")
        else
            conda_create "$scratch/conda" "$pin"
            cp "$scratch"/conda/targets/x86_64-linux/lib/libcudart_static.a "$folder/lib"
        fi
    done
    pip_install --no-deps --no-compile --target "$scratch" "${wheels[@]}"
    for part in "$scratch"/nvidia/*/; do
        cp -Rlf "$part". "$folder"
    done
    rm -f "$folder"/{,*/}__init__.py "$folder"/lib/libOpenCL.*
    runtimes=("$folder"/lib/libcudart.so.*)
    ln -s "${runtimes[0]##*/}" "$folder/lib/libcudart.so"
    ln -s lib "$folder/lib64"
}

# The older crt/ headers come only in a wheel with parts of the compiler, which are large.
fill_runtime() {
    fill_cuda "$@"
    rm -rf "${1:?}"/{bin,nvvm}
}

set_up_runtimes() {
    provide cuda/11.8 fill_runtime \
        nvidia-cuda-{runtime-cu11==11.8.89,nvcc-cu11==11.8.89,profiler-api-cu11==11.8.86}
    provide cuda/12.0 fill_runtime cuda-cudart-static_linux-64=12.0.107 \
        nvidia-cuda-{runtime-cu12==12.0.107,nvcc-cu12==12.0.76,profiler-api-cu12==12.0.76}
    provide cuda/12.4 fill_runtime cuda-cudart-static_linux-64=12.4.127 \
        nvidia-cuda-{runtime-cu12==12.4.127,nvcc-cu12==12.4.131,profiler-api-cu12==12.4.127}
    provide cuda/12.9 fill_runtime \
        nvidia-cuda-{runtime-cu12==12.9.79,nvcc-cu12==12.9.86,profiler-api-cu12==12.9.79}
    provide cuda/13.5 fill_runtime \
        nvidia-cuda-{runtime==13.5.76,crt==13.5.79,profiler-api==13.5.76}
}

set_up_nvcc() {
    local nvcc
    nvcc=$(command -v nvcc) && [ "$nvcc" != "$DEPS/toolkit/bin/nvcc" ] && return
    provide toolkit fill_cuda nvidia-nvvm==13.0.88 \
        nvidia-cuda-{nvcc==13.0.88,crt==13.0.88,runtime==13.0.96,cccl==13.0.85,profiler-api==13.0.85}
}
