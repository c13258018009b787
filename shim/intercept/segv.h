/* Explains a SIGSEGV, then passes it on. The program sets and reads its own handler as before. */
#ifndef CUDACHECK_SHIM_INTERCEPT_SEGV_H
#define CUDACHECK_SHIM_INTERCEPT_SEGV_H

/* Puts our handler in front, unless that has been done. */
void segv_watch(void);

#endif
