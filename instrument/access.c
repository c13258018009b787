#include "instrument/access.h"

#include "instrument/ptx/instruction.h"
#include "instrument/ptx/types.h"

#include <string.h>

enum {
    BULK_ALIGNMENT = 16
};

/* An address whose base is not declared keeps that name as its text. */
static bool is_address(const PtxOperand *operand) {
    return operand->kind == OPERAND_ADDRESS && !operand->text && operand->value >= -PTX_FARTHEST &&
           operand->value <= PTX_FARTHEST;
}

static const PtxOperand *operand_at(const PtxStatement *statement, size_t index) {
    static const PtxOperand missing = {.kind = OPERAND_OTHER, .text = ""};
    return index < statement->operand_count ? &statement->operands[index] : &missing;
}

static uint32_t size_of_data(const PtxStatement *statement) {
    uint32_t lanes = 1, size = 0;
    for (size_t i = 0; i < statement->modifier_count; i++) {
        const char *modifier = statement->modifiers[i];
        if (ptx_vector_length(modifier))
            lanes = ptx_vector_length(modifier);
        else if (!size)
            size = ptx_type_size(modifier);
    }
    return lanes * size;
}

static size_t plain_access(PtxStatement *statement, Access *access) {
    bool is_load = ptx_is(statement, "ld ldu");
    bool is_store = ptx_is(statement, "st");
    size_t address_index = is_load || ptx_is(statement, "atom");
    *access = (Access){.statement = statement,
                       .address = operand_at(statement, address_index),
                       .space = ptx_space(statement),
                       .action = is_load    ? DEEP_READ
                                 : is_store ? DEEP_WRITE
                                            : DEEP_UPDATE,
                       .size = size_of_data(statement),
                       .alignment = size_of_data(statement),
                       .value = is_load || is_store ? operand_at(statement, !address_index) : NULL,
                       .is_ordered = !(is_load || is_store) ||
                                     ptx_has(statement, "volatile relaxed acquire release mmio")};
    return is_address(access->address) && access->size && access->space != SPACE_PARAM &&
           statement->operand_count >= 2;
}

/* False when the operand is neither a count nor a 32-bit register. */
static bool take_size(Access *access, const PtxOperand *operand) {
    const PtxSymbol *symbol = ptx_register(operand);
    if (symbol && symbol->size == sizeof(uint32_t)) {
        access->length = operand;
        return true;
    }
    if (operand->kind != OPERAND_INTEGER || operand->value < 0 || operand->value > UINT32_MAX)
        return false;
    access->size = (uint32_t)operand->value;
    return true;
}

/* The modifiers name the destination's space, and then the source's. */
static bool begin_copy(PtxStatement *statement, Access *read, Access *write) {
    PtxSpace spaces[2];
    size_t count = 0;
    for (size_t i = 0; i < statement->modifier_count && count < 2; i++) {
        spaces[count] = ptx_space_named(statement->modifiers[i]);
        count += spaces[count] != SPACE_GENERIC;
    }
    if (count < 2)
        return false;
    *write = (Access){.statement = statement,
                      .address = operand_at(statement, 0),
                      .space = spaces[0],
                      .action = DEEP_WRITE};
    if (!take_size(write, operand_at(statement, 2)))
        return false;
    *read = *write;
    read->address = operand_at(statement, 1);
    read->space = spaces[1];
    read->action = DEEP_READ;
    return is_address(read->address) && is_address(write->address);
}

/* ptxas takes no other, and the race pass writes code for each word of a copy. */
static bool is_small_copy_size(uint32_t size) {
    return size == 4 || size == 8 || size == 16;
}

/* [to], [from], size {, source size or ignore} {, cache policy}. What is not read is filled with
 * zeros, so all of the destination is always written. */
static size_t small_copy(PtxStatement *statement, Access accesses[ACCESS_LIMIT]) {
    Access *read = &accesses[0], *write = &accesses[1];
    if (!begin_copy(statement, read, write) || !is_small_copy_size(write->size))
        return 0;
    read->alignment = write->alignment = write->size;
    const PtxOperand *extra = operand_at(statement, 3);
    const PtxSymbol *symbol = ptx_register(extra);
    bool is_policy = statement->operand_count == 4 && ptx_has(statement, "L2::cache_hint") &&
                     (!symbol || symbol->size == sizeof(uint64_t));
    if (statement->operand_count == 3 || is_policy)
        return 2;
    if (symbol && symbol->is_predicate)
        read->ignored = extra;
    else if (!take_size(read, extra))
        return 0;
    if (read->size)
        return 2;
    *read = *write;
    return 1;
}

/* With .multicast the same place is written in several blocks, and with .cp_mask only some bytes.
 */
static size_t bulk_copy(PtxStatement *statement, Access accesses[ACCESS_LIMIT]) {
    Access *read = &accesses[0], *write = &accesses[1];
    if (ptx_has(statement, "tensor prefetch cp_mask ignore_oob") ||
        !begin_copy(statement, read, write) || (!write->size && !write->length))
        return 0;
    read->alignment = write->alignment = BULK_ALIGNMENT;
    if (ptx_has(statement, "reduce")) {
        write->action = DEEP_UPDATE;
        write->is_ordered = true;
    }
    return 2;
}

static size_t described(PtxStatement *statement, Access accesses[ACCESS_LIMIT]) {
    if (ptx_is(statement, "ld ldu st atom red"))
        return plain_access(statement, accesses);
    if (!ptx_is(statement, "cp") || !ptx_has(statement, "async"))
        return 0;
    return ptx_has(statement, "bulk") ? bulk_copy(statement, accesses)
                                      : small_copy(statement, accesses);
}

size_t accesses_of(PtxStatement *statement, Access accesses[ACCESS_LIMIT]) {
    return statement->is_added ? 0 : described(statement, accesses);
}

static bool has_brackets(const PtxStatement *statement) {
    for (size_t i = 0; i < statement->operand_count; i++) {
        const PtxOperand *operand = &statement->operands[i];
        if (operand->kind == OPERAND_ADDRESS ||
            (operand->kind == OPERAND_OTHER && strchr(operand->text, '[')))
            return true;
    }
    return false;
}

/* Surfaces are arrays, which no pointer reaches; and a barrier object is not data. */
static bool writes_no_data(const PtxStatement *statement) {
    if (ptx_is(statement, "ld ldu ldmatrix prefetch prefetchu applypriority createpolicy tex tld4 "
                          "txq suld suq sust sured fence mbarrier"))
        return true;
    if (ptx_is(statement, "wmma multimem"))
        return ptx_has(statement, "load ld_reduce");
    if (ptx_is(statement, "tcgen05"))
        return !ptx_has(statement, "alloc");
    return ptx_is(statement, "cp") && ptx_has(statement, "prefetch mbarrier");
}

bool writes_unseen(const PtxStatement *statement, PtxSpace space) {
    Access accesses[ACCESS_LIMIT];
    if (statement->kind != STATEMENT_INSTRUCTION || statement->is_added ||
        !has_brackets(statement) || writes_no_data(statement) ||
        described((PtxStatement *)statement, accesses))
        return false;
    PtxSpace written = ptx_space(statement);
    if (written == SPACE_CLUSTER || ptx_is(statement, "stmatrix tcgen05"))
        written = SPACE_SHARED;
    if (!ptx_is(statement, "st atom red cp wmma stmatrix multimem discard tensormap tcgen05 "
                           "clusterlaunchcontrol"))
        written = SPACE_GENERIC;
    return written == SPACE_GENERIC || written == (space == SPACE_CLUSTER ? SPACE_SHARED : space);
}
