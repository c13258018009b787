/* Turns an address in a host binary into its function and file:line, with inlined frames.
 *
 * Runs in the helper process only. A Symbolizer caches what it reads and serves one thread. */
#ifndef CUDACHECK_SYMBOLIZE_SYMBOLIZE_H
#define CUDACHECK_SYMBOLIZE_SYMBOLIZE_H

#include "symbolize/tail_chain.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Symbolizer Symbolizer;
typedef struct Binary Binary;

/* Strings belong to the Symbolizer and last until it is destroyed. */
typedef struct {
    const char *function; /* demangled; NULL when unknown */
    const char *file;     /* absolute where the debug information allows; NULL when unknown */
    unsigned line;        /* 0 when unknown */
} SourceFrame;

/* For a process that ends with its Symbolizer; call it first. libdwarf then keeps no list of what
 * it allocates, which saves a third of its time but loses its few bytes for each error in a file.
 */
void symbolizer_prefer_speed(void);

Symbolizer *symbolizer_create(void);
void symbolizer_destroy(Symbolizer *symbolizer);

/* Opens the ELF file at `path` together with its separate or split debug information. `build_id`
 * is in hex, or NULL to accept any file. When the file is missing or is another build, a debug file
 * with that build id is used if there is one; otherwise the result is NULL, never a wrong line.
 * The Binary belongs to the Symbolizer. */
Binary *symbolizer_open(Symbolizer *symbolizer, const char *path, const char *build_id);

/* The binary's build id in hex, or NULL when it has none. */
const char *binary_build_id(const Binary *binary);

/* Describes the instruction at `address`, a virtual address as the ELF file numbers them. Frames
 * come innermost first; all but the last were inlined. Returns how many were written, at most
 * `capacity`, and 0 when nothing is known. */
size_t binary_symbolize(Binary *binary, uint64_t address, SourceFrame *frames, size_t capacity);

/* The name that a frame in the function with this symbol gets; NULL when there is no such one. */
const char *binary_function_of_symbol(Binary *binary, const char *symbol);

/* The tail calls between two neighbours in a stack: the call whose last byte is at `address`, and
 * the frame at `callee_address` in `callee`. There are none unless only one chain is possible. */
TailCalls binary_tail_calls(Binary *binary, uint64_t address, Binary *callee,
                            uint64_t callee_address);

/* The same for a call that arrived in the CUDA function `call`, or in any when that is NULL. */
TailCalls binary_tail_calls_to_cuda(Binary *binary, uint64_t address, const char *call);

#endif
