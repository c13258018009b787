/* An operand is first tried as one of the forms that passes look into. Any other is kept as text.
 */
#include "instrument/ptx/parser.h"

#include <string.h>

enum {
    USUAL_OPERAND_COUNT = 8
};

static bool take_sum(PtxLexer *lexer, uint64_t *value, unsigned depth);

static bool take_factor(PtxLexer *lexer, uint64_t *value, unsigned depth) {
    bool is_negative = false;
    for (; ptx_at_sign(lexer, '-') || ptx_at_sign(lexer, '+'); ptx_advance(lexer))
        is_negative ^= ptx_at_sign(lexer, '-');
    bool is_taken = depth < PTX_NESTING_LIMIT && ptx_take_sign(lexer, '(')
                        ? take_sum(lexer, value, depth + 1) && ptx_take_sign(lexer, ')')
                        : ptx_take_integer(lexer, value);
    if (is_taken && is_negative)
        *value = -*value;
    return is_taken;
}

static bool take_sum(PtxLexer *lexer, uint64_t *value, unsigned depth) {
    *value = 0;
    do {
        uint64_t product = 1, factor;
        do {
            if (!take_factor(lexer, &factor, depth))
                return false;
            product *= factor;
        } while (ptx_take_sign(lexer, '*'));
        *value += product;
    } while (ptx_at_sign(lexer, '+') || ptx_at_sign(lexer, '-'));
    return true;
}

bool ptx_take_sum(PtxLexer *lexer, uint64_t *value) {
    return take_sum(lexer, value, 0);
}

/* A name that is declared already has its text at hand, which saves a copy. */
static const char *name_text(PtxParser *parser, Word name) {
    const PtxSymbol *symbol = ptx_table_get(&parser->scope->symbols, name);
    bool is_same = symbol && strlen(symbol->name) == name.length &&
                   memcmp(symbol->name, name.start, name.length) == 0;
    return is_same ? symbol->name : ptx_copy(parser->module, name);
}

/* A name or a number, and an offset. */
static bool take_simple(PtxParser *parser, PtxOperand *operand) {
    PtxLexer *lexer = &parser->lexer;
    *operand = (PtxOperand){.kind = OPERAND_INTEGER};
    operand->is_negated = ptx_take_sign(lexer, '!');
    if (lexer->kind == TOKEN_NAME) {
        const char *start = lexer->token.start;
        do
            ptx_advance(lexer);
        while (lexer->kind == TOKEN_DOTTED && lexer->token.start == lexer->previous_end);
        operand->kind = OPERAND_NAME;
        operand->text = name_text(parser, ptx_text_since(lexer, start));
        if (!ptx_at_sign(lexer, '+') && !ptx_at_sign(lexer, '-'))
            return true;
        operand->has_offset = true;
    }
    uint64_t value;
    if (operand->is_negated || !ptx_take_sum(lexer, &value))
        return false;
    operand->value = (int64_t)value;
    return true;
}

static bool take_address(PtxParser *parser, PtxOperand *operand) {
    PtxLexer *lexer = &parser->lexer;
    if (!take_simple(parser, operand) || operand->is_negated || !ptx_take_sign(lexer, ']') ||
        (operand->text && strchr(operand->text, '.')))
        return false;
    operand->kind = OPERAND_ADDRESS;
    if (ptx_take_word(lexer, ".unified"))
        operand->suffix = ".unified";
    return true;
}

static bool at_operand_end(const PtxLexer *lexer) {
    return lexer->kind == TOKEN_END ||
           (lexer->kind == TOKEN_SIGN && strchr(",;})", *lexer->token.start));
}

PtxOperand ptx_phrase_since(PtxParser *parser, const char *start) {
    Word text = ptx_text_since(&parser->lexer, start);
    PtxOperand phrase = {.kind = OPERAND_OTHER, .text = ptx_copy(parser->module, text)};
    size_t count = 0;
    for (PtxLexer lexer = ptx_lexer(text); lexer.kind != TOKEN_END; ptx_advance(&lexer))
        count += lexer.kind == TOKEN_NAME;
    phrase.items = ptx_allocate(parser->module, count, sizeof *phrase.items);
    for (PtxLexer lexer = ptx_lexer(text); phrase.count < count; ptx_advance(&lexer))
        if (lexer.kind == TOKEN_NAME)
            phrase.items[phrase.count++].text = name_text(parser, lexer.token);
    return phrase;
}

static bool is_value(const PtxLexer *lexer) {
    return lexer->kind == TOKEN_NAME || lexer->kind == TOKEN_NUMBER;
}

static PtxOperand parse_other(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    const char *start = lexer->token.start;
    if (at_operand_end(lexer))
        ptx_fail_expecting(parser, "an operand");
    for (bool follows_value = false; !at_operand_end(lexer); ptx_skip_group(parser)) {
        if (follows_value && is_value(lexer))
            ptx_fail_expecting(parser, "',' or ';'");
        follows_value = is_value(lexer) || ptx_at_sign(lexer, '[');
    }
    return ptx_phrase_since(parser, parser->has_failed ? lexer->end : start);
}

typedef PtxOperand OperandReader(PtxParser *parser);

/* Reads operands with commas between them. */
static PtxOperand *parse_several(PtxParser *parser, OperandReader *read, size_t *count) {
    PtxOperand usual[USUAL_OPERAND_COUNT], *items = usual;
    size_t capacity = USUAL_OPERAND_COUNT;
    *count = 0;
    do {
        if (*count == capacity) {
            capacity *= 2;
            items = memcpy(ptx_allocate(parser->module, capacity, sizeof *items), items,
                           *count * sizeof *items);
        }
        items[(*count)++] = read(parser);
    } while (ptx_take_sign(&parser->lexer, ','));
    return memcpy(ptx_allocate(parser->module, *count, sizeof *items), items,
                  *count * sizeof *items);
}

static PtxOperand parse_item(PtxParser *parser) {
    PtxLexer start = parser->lexer;
    PtxOperand item;
    if (take_simple(parser, &item) && at_operand_end(&parser->lexer))
        return item;
    parser->lexer = start;
    return parse_other(parser);
}

static PtxOperand parse_group(PtxParser *parser, PtxOperandKind kind, char closing) {
    PtxOperand group = {.kind = kind};
    if (!ptx_at_sign(&parser->lexer, closing))
        group.items = parse_several(parser, parse_item, &group.count);
    ptx_expect_sign(parser, closing);
    return group;
}

static bool take_pair(PtxParser *parser, PtxOperand *operand) {
    PtxOperand *items = ptx_allocate(parser->module, 2, sizeof *items);
    items[0] = *operand;
    *operand = (PtxOperand){.kind = OPERAND_PAIR, .items = items, .count = 2};
    return items[0].kind != OPERAND_INTEGER && take_simple(parser, &items[1]);
}

static PtxOperand parse_operand(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    PtxLexer start = *lexer;
    PtxOperand operand;
    bool is_known = true;
    if (ptx_take_sign(lexer, '{'))
        operand = parse_group(parser, OPERAND_VECTOR, '}');
    else if (ptx_take_sign(lexer, '['))
        is_known = take_address(parser, &operand);
    else
        is_known = take_simple(parser, &operand);
    if (is_known && ptx_take_sign(lexer, '|'))
        is_known = take_pair(parser, &operand);
    if (is_known && at_operand_end(lexer))
        return operand;
    *lexer = start;
    return parse_other(parser);
}

static PtxOperand parse_call_operand(PtxParser *parser) {
    return ptx_take_sign(&parser->lexer, '(') ? parse_group(parser, OPERAND_LIST, ')')
                                              : parse_item(parser);
}

void ptx_parse_operands(PtxParser *parser, PtxStatement *statement) {
    if (ptx_at_sign(&parser->lexer, ';'))
        return;
    bool is_call = strcmp(statement->opcode, "call") == 0;
    statement->operands = parse_several(parser, is_call ? parse_call_operand : parse_operand,
                                        &statement->operand_count);
}
