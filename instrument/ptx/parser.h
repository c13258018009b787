/* What the parts of the parser share. After a mistake the lexer stays at the end of the text, so
 * that every loop ends. */
#ifndef CUDACHECK_INSTRUMENT_PTX_PARSER_H
#define CUDACHECK_INSTRUMENT_PTX_PARSER_H

#include "instrument/ptx/lexer.h"
#include "instrument/ptx/scope.h"

enum {
    PTX_NESTING_LIMIT = 100, /* of scopes, and of brackets */
    PTX_INLINING_LIMIT = 250 /* a longer chain of locations loses its middle */
};

typedef struct {
    PtxModule *module;
    Word text;
    PtxLexer lexer;
    Message *problem;
    bool has_failed;
    bool is_adding; /* the text is a pass's */
    PtxScope *scope;
    const PtxLocation *location;
    PtxStatement *last; /* the next statement is linked in after it */
    PtxList waiting;    /* statements that may name labels */
    uint32_t used_bytes;
} PtxParser;

/* parser.c */
PtxParser ptx_parser(PtxModule *module, Word text, Message *problem);
void ptx_fail(PtxParser *parser, const char *cause);
void ptx_fail_expecting(PtxParser *parser, const char *what);
void ptx_expect_sign(PtxParser *parser, char sign);
Word ptx_expect_name(PtxParser *parser);
uint32_t ptx_expect_count(PtxParser *parser);

/* Passes one token, or all from an opening bracket to its closing one. */
void ptx_skip_group(PtxParser *parser);

/* Passes a directive, up to and with its semicolon; one that is not known may end with its line. */
void ptx_skip_directive(PtxParser *parser);

/* parse_operand.c: these leave the names without symbols. */
void ptx_parse_operands(PtxParser *parser, PtxStatement *statement);

/* An OPERAND_OTHER of all that was passed since `start`. */
PtxOperand ptx_phrase_since(PtxParser *parser, const char *start);

/* Takes integers joined by +, - and *. When it is false, the lexer is left anywhere. */
bool ptx_take_sum(PtxLexer *lexer, uint64_t *value);

/* parse_declaration.c */
PtxLinkage ptx_parse_linkage(PtxParser *parser);
bool ptx_at_declaration(const PtxParser *parser);

/* Reads one name, with the attributes before it unless it shares those of `previous`. */
PtxDeclaration *ptx_parse_declaration(PtxParser *parser, PtxSymbolKind kind, PtxLinkage linkage,
                                      const PtxDeclaration *previous);

/* parse_location.c */
const PtxLocation *ptx_parse_location(PtxParser *parser);
void ptx_parse_file(PtxParser *parser, PtxItem *item);

/* Gives locations the names of their functions, from .debug_str. */
void ptx_name_locations(PtxModule *module);

/* parse_body.c: the first reads a body with its braces, and the second all of the text. */
void ptx_parse_body(PtxParser *parser, PtxFunction *function);
void ptx_parse_statements(PtxParser *parser);

/* parse.c: reads all of the text into the module's scope, at the place for additions. */
void ptx_parse_items(PtxParser *parser);

#endif
