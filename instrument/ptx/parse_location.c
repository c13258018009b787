/* Line information: .loc, .file, and the names in .debug_str. */
#include "instrument/ptx/parser.h"

#include <string.h>

/* A file, a line and a column. */
typedef struct {
    uint32_t numbers[3];
    uint32_t index;
    const PtxPlace *latest;
} Position;

static Position *parse_position(PtxParser *parser) {
    uint32_t numbers[3];
    for (size_t i = 0; i < 3; i++)
        numbers[i] = ptx_expect_count(parser);
    PtxTable *positions = &parser->module->contents->positions;
    PtxEntry *entry =
        ptx_table_entry(parser->module, positions, (Word){(const char *)numbers, sizeof numbers});
    if (!entry->value) {
        Position *position = entry->value = ptx_allocate(parser->module, 1, sizeof *position);
        memcpy(position->numbers, numbers, sizeof numbers);
        position->index = positions->count - 1;
    }
    return entry->value;
}

static const PtxPlace *place_at(PtxModule *module, const Position *position, const char *label,
                                const PtxPlace *outer) {
    const void *key[] = {position, label, outer};
    PtxEntry *entry =
        ptx_table_entry(module, &module->contents->places, (Word){(const char *)key, sizeof key});
    if (!entry->value) {
        const uint32_t *numbers = position->numbers;
        PtxPlace *place = entry->value = ptx_allocate(module, 1, sizeof *place);
        *place = (PtxPlace){
            .location = {numbers[0], numbers[1], numbers[2], NULL, (const PtxLocation *)outer},
            .label = label,
            .position = position->index,
            .depth = outer ? outer->depth + 1 : 1};
        ptx_list_add(module, &module->contents->place_list, place);
    }
    return entry->value;
}

/* A label, or .debug_str itself, and perhaps an offset. */
static const char *parse_label(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    const char *start = lexer->token.start;
    if (!ptx_take_word(lexer, ".debug_str"))
        ptx_expect_name(parser);
    if (ptx_take_sign(lexer, '+'))
        ptx_expect_count(parser);
    return ptx_intern(parser->module, ptx_text_since(lexer, start));
}

static void expect_attribute(PtxParser *parser, const char *name) {
    ptx_expect_sign(parser, ',');
    if (!ptx_take_word(&parser->lexer, name))
        ptx_fail_expecting(parser, name);
}

/* inlined_at names only a position. The rest of the chain is that of the latest .loc there. */
const PtxLocation *ptx_parse_location(PtxParser *parser) {
    Position *position = parse_position(parser);
    const char *label = NULL;
    const PtxPlace *outer = NULL;
    if (ptx_at_sign(&parser->lexer, ',')) {
        expect_attribute(parser, "function_name");
        label = parse_label(parser);
        expect_attribute(parser, "inlined_at");
        const Position *call = parse_position(parser);
        outer = call->latest ? call->latest : place_at(parser->module, call, NULL, NULL);
        if (outer->depth == PTX_INLINING_LIMIT)
            outer = (const PtxPlace *)outer->location.inlined_at;
    }
    position->latest = place_at(parser->module, position, label, outer);
    return &position->latest->location;
}

static bool is_octal(char c) {
    return c >= '0' && c <= '7';
}

/* Undoes LLVM's escapes. A backslash before anything else is a path's own. */
static char *unescape(PtxModule *module, Word string) {
    static const char letters[] = "\\\"bfnrt", meanings[] = "\\\"\b\f\n\r\t";
    char *text = ptx_allocate(module, string.length, 1), *to = text;
    const char *end = string.start + string.length - 1;
    for (const char *at = string.start + 1; at < end; at++) {
        const char *letter = *at == '\\' ? strchr(letters, at[1]) : NULL;
        if (letter) {
            *to++ = meanings[letter - letters];
            at++;
        } else if (*at == '\\' && is_octal(at[1]) && is_octal(at[2]) && is_octal(at[3])) {
            *to++ = (char)((at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
            at += 3;
        } else {
            *to++ = *at;
        }
    }
    return text;
}

void ptx_parse_file(PtxParser *parser, PtxItem *item) {
    PtxModule *module = parser->module;
    PtxLexer *lexer = &parser->lexer;
    item->file = ptx_expect_count(parser);
    const char *start = lexer->token.start;
    if (lexer->kind != TOKEN_STRING)
        ptx_fail_expecting(parser, "a path in quotes");
    const char *path = NULL;
    for (int i = 0; i < 2 && lexer->kind == TOKEN_STRING; i++, ptx_advance(lexer)) {
        const char *part = unescape(module, lexer->token);
        path = path && *path && *part != '/' ? ptx_format(module, "%s/%s", path, part) : part;
    }
    for (uint64_t time_or_size; ptx_take_sign(lexer, ',');)
        if (!ptx_take_integer(lexer, &time_or_size))
            ptx_fail_expecting(parser, "a whole number");
    item->text = ptx_phrase_since(parser, start);
    Word key = {(const char *)&item->file, sizeof item->file};
    ptx_table_entry(module, &module->contents->files, key)->value = (void *)path;
}

/* Notes where in the section's bytes each label stands. `at` is the first free byte. */
static char *read_strings(PtxModule *module, const char *text, PtxTable *labels, char *at) {
    for (PtxLexer lexer = ptx_lexer(word_of(text)); lexer.kind != TOKEN_END;) {
        uint64_t byte;
        if (ptx_take_integer(&lexer, &byte)) {
            *at++ = (char)byte;
            continue;
        }
        if (lexer.kind == TOKEN_NAME)
            ptx_table_entry(module, labels, lexer.token)->value = at;
        ptx_advance(&lexer);
    }
    return at;
}

static bool holds_strings(const PtxItem *item) {
    return item->kind == ITEM_SECTION && strcmp(item->name, ".debug_str") == 0;
}

void ptx_name_locations(PtxModule *module) {
    const PtxContents *contents = module->contents;
    size_t room = 1;
    for (const PtxItem *item = contents->items; item; item = item->next)
        room += holds_strings(item) ? strlen(item->text.text) / 2 : 0;
    PtxTable labels = {0};
    char *end = ptx_allocate(module, room, 1);
    ptx_table_entry(module, &labels, word_of(".debug_str"))->value = end;
    for (const PtxItem *item = contents->items; item; item = item->next)
        if (holds_strings(item))
            end = read_strings(module, item->text.text, &labels, end);

    for (size_t i = 0; i < contents->place_list.count; i++) {
        PtxPlace *place = contents->place_list.items[i];
        if (!place->label)
            continue;
        PtxLexer lexer = ptx_lexer(word_of(place->label));
        const char *name = ptx_table_get(&labels, lexer.token);
        uint64_t offset = 0;
        ptx_advance(&lexer);
        if (ptx_take_sign(&lexer, '+'))
            ptx_take_integer(&lexer, &offset);
        if (name && offset < (size_t)(end - name))
            place->location.function = name + offset;
    }
}
