#include "shim/intercept/x86_64.h"

#include <string.h>
#include <ucontext.h>

extern const char dispatch_entry[];

/* The ModRM byte and what follows it; 0 for an operand that is relative to the instruction. */
static size_t operand_size(const uint8_t *code) {
    unsigned mode = code[0] >> 6;
    unsigned base = code[0] & 7;
    if (mode == 3)
        return 1;
    if (mode == 0 && base == 5)
        return 0;
    size_t size = base == 4 ? 2 : 1;
    if (mode == 2 || (mode == 0 && base == 4 && (code[1] & 7) == 5))
        return size + 4;
    return size + mode;
}

static size_t with_operand(size_t before, const uint8_t *code, size_t after) {
    size_t operand = operand_size(code + before);
    return operand ? before + operand + after : 0;
}

static size_t instruction_size(const uint8_t *code) {
    if (memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0) /* endbr64 */
        return 4;
    size_t at = code[0] == 0x66;
    bool narrow = at;
    bool wide = (code[at] & 0xf8) == 0x48;
    at += (code[at] & 0xf0) == 0x40;
    uint8_t opcode = code[at++];
    if (opcode == 0x0f) /* pxor */
        return code[at] == 0xef ? with_operand(at + 1, code, 0) : 0;
    if (narrow)
        return 0;
    if (opcode >= 0x50 && opcode <= 0x5f) /* push, pop */
        return at;
    if (opcode >= 0xb8 && opcode <= 0xbf) /* mov of a constant */
        return at + (wide ? 8 : 4);
    switch (opcode) {
    case 0x31: /* xor */
    case 0x63: /* movsxd */
    case 0x85: /* test */
    case 0x89: /* mov */
    case 0x8b:
    case 0x8d: /* lea */
        return with_operand(at, code, 0);
    case 0x81: /* add, and, sub and the like */
        return with_operand(at, code, 4);
    case 0x83:
        return with_operand(at, code, 1);
    default:
        return 0;
    }
}

size_t movable_prologue(const uint8_t *code) {
    size_t size = 0;
    while (size < JUMP_SIZE) {
        size_t next = instruction_size(code + size);
        if (!next)
            return 0;
        size += next;
    }
    return size;
}

bool jump_reaches(uint64_t from, uint64_t to) {
    int64_t distance = (int64_t)(to - from - JUMP_SIZE);
    return distance == (int32_t)distance;
}

void write_jump(uint8_t *at, const void *target) {
    uint8_t jump[JUMP_SIZE] = {0xe9};
    int32_t distance = (int32_t)((uint64_t)target - (uint64_t)at - JUMP_SIZE);
    memcpy(jump + 1, &distance, sizeof distance);
    memcpy(at, jump, sizeof jump);
}

void *write_detour(uint8_t *detour, const void *binding, const uint8_t *function, size_t size) {
    /* movabs $binding, %r11; jmp *0(%rip); the address of dispatch_entry */
    uint8_t entry[24] = {0x49, 0xbb, [10] = 0xff, 0x25};
    const void *target = dispatch_entry;
    memcpy(entry + 2, &binding, sizeof binding);
    memcpy(entry + 16, &target, sizeof target);
    memcpy(detour, entry, sizeof entry);
    uint8_t *resume = detour + DETOUR_SIZE / 2;
    memcpy(resume, function, size);
    write_jump(resume + size, function + size);
    return resume;
}

uint64_t fault_instruction(const void *context) {
    return (uint64_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

bool fault_is_write(const void *context) {
    return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & 2;
}
