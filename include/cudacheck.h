/* cudacheck's optional interface, for C and C++. Every function may be called from any thread.
 *
 * With NDEBUG defined, the calls compile to nothing (cudacheck_describe empties `text`); define
 * CUDACHECK_ENABLED as 1 or 0 to decide for yourself. Otherwise they work when the library is
 * linked or preloaded, and do nothing when it is absent. */
#ifndef CUDACHECK_H
#define CUDACHECK_H

#include <stddef.h>

#ifndef CUDACHECK_ENABLED
#ifdef NDEBUG
#define CUDACHECK_ENABLED 0
#else
#define CUDACHECK_ENABLED 1
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

#if CUDACHECK_ENABLED

/* The library's side. Weak, so that a program links and runs without it. */
__attribute__((weak, visibility("default"))) unsigned long cudacheck_v1_error_count(void);
__attribute__((weak, visibility("default"))) int cudacheck_v1_describe(const void *pointer,
                                                                       char *text, size_t capacity);
__attribute__((weak, visibility("default"))) void cudacheck_v1_name(const void *pointer,
                                                                    const char *name);
__attribute__((weak, visibility("default"))) void cudacheck_v1_allow_failures(int change);

/* Without -fPIC or -fPIE, the linker fixes a weak function at null unless the GOT is read. */
#if defined(__x86_64__) && !defined(__PIC__) && !defined(__CUDA_ARCH__)
#define CUDACHECK_FIND(variable, function)                                                         \
    __asm__(".weak " #function "\n\tmovq " #function "@GOTPCREL(%%rip), %0" : "=r"(variable))
#else
#define CUDACHECK_FIND(variable, function) ((variable) = (function))
#endif

/* How many errors this process has had, repeats included. */
static __inline__ unsigned long cudacheck_error_count(void) {
    unsigned long (*count)(void);
    CUDACHECK_FIND(count, cudacheck_v1_error_count);
    return count ? count() : 0;
}

/* Says what `pointer` points into and where that was allocated and freed. With a `text` buffer, it
 * gets one terminated line; with NULL, the description is printed with its stacks. Returns 1 when
 * the pointer lies in an allocation that cudacheck knows, live or freed, and otherwise 0. */
static __inline__ int cudacheck_describe(const void *pointer, char *text, size_t capacity) {
    int (*describe)(const void *, char *, size_t);
    CUDACHECK_FIND(describe, cudacheck_v1_describe);
    if (describe)
        return describe(pointer, text, capacity);
    if (text && capacity)
        text[0] = '\0';
    return 0;
}

/* Names the allocation that holds `pointer`, for reports. The first 120 bytes are copied. */
static __inline__ void cudacheck_name(const void *pointer, const char *name) {
    void (*set_name)(const void *, const char *);
    CUDACHECK_FIND(set_name, cudacheck_v1_name);
    if (set_name)
        set_name(pointer, name);
}

/* Between these two, which nest, this thread's calls may fail without a report. A fault on the GPU
 * is still reported, and so is a proven bug that CUDA lets pass or that may crash. */
static __inline__ void cudacheck_allow_failures_begin(void) {
    void (*allow)(int);
    CUDACHECK_FIND(allow, cudacheck_v1_allow_failures);
    if (allow)
        allow(1);
}

static __inline__ void cudacheck_allow_failures_end(void) {
    void (*allow)(int);
    CUDACHECK_FIND(allow, cudacheck_v1_allow_failures);
    if (allow)
        allow(-1);
}

#undef CUDACHECK_FIND

#else

/* Inlined even without optimization. A function, unlike a bare constant, may stand as a statement
 * without a warning. */
static __inline__ __attribute__((always_inline)) int cudacheck_off_describe(char *text,
                                                                            size_t capacity) {
    if (text && capacity)
        text[0] = '\0';
    return 0;
}

#define cudacheck_error_count() 0UL
#define cudacheck_describe(pointer, text, capacity)                                                \
    ((void)sizeof((pointer) == 0), cudacheck_off_describe(text, capacity))
#define cudacheck_name(pointer, name) ((void)sizeof((pointer) == 0), (void)sizeof((name)[0]))
#define cudacheck_allow_failures_begin() ((void)0)
#define cudacheck_allow_failures_end() ((void)0)

#endif

#ifdef __cplusplus
}

namespace cudacheck {

/* Allows failures for as long as it is in scope. */
class AllowFailures {
  public:
    __attribute__((always_inline)) AllowFailures() {
        cudacheck_allow_failures_begin();
    }
    __attribute__((always_inline)) ~AllowFailures() {
        cudacheck_allow_failures_end();
    }

  private:
    AllowFailures(const AllowFailures &);
    AllowFailures &operator=(const AllowFailures &);
};

} // namespace cudacheck
#endif

#endif
