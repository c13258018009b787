/* All that is specific to x86-64 machine code. */
#ifndef CUDACHECK_SHIM_INTERCEPT_X86_64_H
#define CUDACHECK_SHIM_INTERCEPT_X86_64_H

#define THUNK_COUNT 4096
#define THUNK_SIZE 32
#define BINDING_SIZE 32
#define INTEGER_REGISTERS 6

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Thunk number i enters dispatch with binding_pool[i]. */
extern const char thunks[THUNK_COUNT][THUNK_SIZE];

/* Calls `function` with the saved argument registers and `word_count` words from `stack`. */
uint64_t forward_call(void *function, const uint64_t *registers, const uint64_t *stack,
                      size_t word_count);

void call_on_stack(void (*function)(void *), void *argument, void *stack_top);

enum {
    JUMP_SIZE = 5,
    DETOUR_SIZE = 64,
    PROLOGUE_LIMIT = 16
};

/* How many bytes of whole instructions, which can run from anywhere, a jump at `code` would
 * overwrite; 0 when they are not understood. Reads PROLOGUE_LIMIT bytes. */
size_t movable_prologue(const uint8_t *code);

bool jump_reaches(uint64_t from, uint64_t to);

/* Fills `detour` with code that enters dispatch with `binding`, and after it a way into the
 * function that skips its first `size` bytes, which is returned. */
void *write_detour(uint8_t *detour, const void *binding, const uint8_t *function, size_t size);
void write_jump(uint8_t *at, const void *target);

/* From the context of a SIGSEGV handler. */
uint64_t fault_instruction(const void *context);
bool fault_is_write(const void *context);

#endif
#endif
