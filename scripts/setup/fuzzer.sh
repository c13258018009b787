# shellcheck shell=bash
# A Clang that has libFuzzer and the sanitizers' runtimes, which distributions pack apart from it.

clang_can_fuzz() {
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fsanitize=fuzzer,address,undefined -x c - -o "$(scratch_folder)/probe" 2>/dev/null
}

set_up_fuzzer() {
    if [ ! -e "$DEPS/fuzzer/.pins" ]; then
        clang_can_fuzz || try_system_packages clang libfuzzer llvm
        clang_can_fuzz && return
    fi
    # Clang looks for libstdc++ only beside the newest libgcc.
    provide fuzzer conda_create clang=18 compiler-rt=18 llvm-tools=18 \
        libgcc-devel_linux-64=13.4.0 libstdcxx-devel_linux-64=13.4.0
}
