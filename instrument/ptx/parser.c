#include "instrument/ptx/parser.h"

#include <string.h>

PtxParser ptx_parser(PtxModule *module, Word text, Message *problem) {
    return (PtxParser){.module = module,
                       .text = text,
                       .lexer = ptx_lexer(text),
                       .problem = problem,
                       .scope = &module->contents->scope};
}

static void say_where(const PtxParser *parser) {
    const char *line = parser->text.start;
    int number = 1;
    for (const char *at = line; at < parser->lexer.token.start; at++)
        if (*at == '\n' && at + 1 < parser->lexer.end) {
            number++;
            line = at + 1;
        }
    if (parser->is_adding) {
        message_add(parser->problem, "in the added '");
        message_add_input(parser->problem, (Word){line, strcspn(line, "\n")});
        message_add(parser->problem, "'");
    } else {
        message_add(parser->problem, "line ");
        message_add_number(parser->problem, number);
    }
    message_add(parser->problem, ": ");
}

void ptx_fail(PtxParser *parser, const char *cause) {
    if (!parser->has_failed && !(parser->is_adding && parser->problem->length)) {
        say_where(parser);
        message_add(parser->problem, cause);
    }
    parser->has_failed = true;
    parser->lexer = ptx_lexer((Word){parser->lexer.end, 0});
}

void ptx_fail_expecting(PtxParser *parser, const char *what) {
    Message cause = {0};
    const PtxLexer *lexer = &parser->lexer;
    message_add(&cause, "expected ");
    message_add(&cause, what);
    if (lexer->kind == TOKEN_END) {
        message_add(&cause, ", but the text ends");
    } else if (lexer->kind == TOKEN_BAD && ptx_word_in(lexer->token, "/ \"")) {
        message_add(&cause, *lexer->token.start == '/' ? ", but a comment" : ", but a string");
        message_add(&cause, " has no end");
    } else {
        message_add(&cause, ", not '");
        message_add_input(&cause, lexer->token);
        message_add(&cause, "'");
    }
    ptx_fail(parser, cause.text);
}

void ptx_expect_sign(PtxParser *parser, char sign) {
    if (!ptx_take_sign(&parser->lexer, sign))
        ptx_fail_expecting(parser, (char[]){'\'', sign, '\'', '\0'});
}

Word ptx_expect_name(PtxParser *parser) {
    Word name = parser->lexer.token;
    if (parser->lexer.kind != TOKEN_NAME) {
        ptx_fail_expecting(parser, "a name");
        return word_of("_");
    }
    ptx_advance(&parser->lexer);
    return name;
}

uint32_t ptx_expect_count(PtxParser *parser) {
    uint64_t value = 0;
    if (!ptx_take_integer(&parser->lexer, &value))
        ptx_fail_expecting(parser, "a whole number");
    else if (value > UINT32_MAX)
        ptx_fail(parser, "a number does not fit in 32 bits");
    return (uint32_t)value;
}

void ptx_skip_group(PtxParser *parser) {
    static const char opening[] = "([{", closing[] = ")]}";
    PtxLexer *lexer = &parser->lexer;
    char awaited[PTX_NESTING_LIMIT];
    size_t depth = 0;
    do {
        int sign = lexer->kind == TOKEN_SIGN ? *lexer->token.start : ' ';
        const char *bracket = strchr(opening, sign);
        if (bracket && depth == PTX_NESTING_LIMIT) {
            ptx_fail(parser, ptx_format(parser->module, "brackets nest more than %d deep",
                                        PTX_NESTING_LIMIT));
            return;
        }
        if (bracket) {
            awaited[depth++] = closing[bracket - opening];
        } else if (depth && sign == awaited[depth - 1]) {
            depth--;
        } else if (lexer->kind == TOKEN_END || lexer->kind == TOKEN_BAD || strchr(closing, sign)) {
            ptx_expect_sign(parser, (char)(depth ? awaited[depth - 1] : ';'));
            return;
        }
        ptx_advance(lexer);
    } while (depth);
}

void ptx_skip_directive(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    bool needs_semicolon =
        ptx_word_in(lexer->token, ".pragma .alias .callprototype .calltargets .branchtargets");
    ptx_advance(lexer);
    while (!parser->has_failed && !ptx_take_sign(lexer, ';')) {
        bool line_ends = lexer->starts_line && lexer->previous_end[-1] != ',';
        if (!needs_semicolon && (line_ends || lexer->kind == TOKEN_END || ptx_at_sign(lexer, '}')))
            return;
        ptx_skip_group(parser);
    }
}
