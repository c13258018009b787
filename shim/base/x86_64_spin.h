/* What a thread does between two looks at a word that another core is about to change. */
#ifndef CUDACHECK_SHIM_BASE_X86_64_SPIN_H
#define CUDACHECK_SHIM_BASE_X86_64_SPIN_H

static inline void spin_once(void) {
    __builtin_ia32_pause();
}

#endif
