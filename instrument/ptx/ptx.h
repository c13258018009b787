/* A PTX module as a tree. All of it lives in the module's arena, and goes with ptx_release. When
 * memory runs out the process cannot rewrite anything, so allocation does not return. */
#ifndef CUDACHECK_INSTRUMENT_PTX_PTX_H
#define CUDACHECK_INSTRUMENT_PTX_PTX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    SPACE_GENERIC, /* also for a symbol that is in no space: a label or a function */
    SPACE_REGISTER,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_CLUSTER, /* .shared::cluster */
    SPACE_LOCAL,
    SPACE_CONST,
    SPACE_PARAM,
    SPACE_OTHER,
} PtxSpace;

typedef enum {
    SYMBOL_REGISTER,
    SYMBOL_VARIABLE,  /* a .param inside a body is one too */
    SYMBOL_PARAMETER, /* in a function's heading, in either space */
    SYMBOL_LABEL,
    SYMBOL_FUNCTION,
} PtxSymbolKind;

typedef enum {
    LINKAGE_NONE,
    LINKAGE_VISIBLE,
    LINKAGE_EXTERN,
    LINKAGE_WEAK,
    LINKAGE_COMMON,
} PtxLinkage;

typedef struct PtxStatement PtxStatement;
typedef struct PtxFunction PtxFunction;
typedef struct PtxModule PtxModule;

/* What a name means, by the rules of scope. Each register of %r<9> that is used has its own. */
typedef struct {
    PtxSymbolKind kind;
    const char *name;
    PtxSpace space;
    PtxLinkage linkage;
    uint64_t size;  /* in bytes; 0 for a predicate, and for an array of no stated size */
    uint32_t align; /* as stated, or else that of its type */
    bool is_predicate;
    uint32_t index; /* a register's: dense within its function, below register_count */
    PtxStatement *label;
    PtxFunction *function; /* the definition, if the module has one; else a declaration */
} PtxSymbol;

typedef enum {
    OPERAND_NAME,    /* `symbol` is NULL for %tid.x, _, and any other name that is not declared */
    OPERAND_INTEGER, /* `value` */
    OPERAND_ADDRESS, /* [base+value]; `symbol` is NULL when there is only a number */
    OPERAND_VECTOR,  /* {a, b} */
    OPERAND_LIST,    /* (a, b), in a call */
    OPERAND_PAIR,    /* a|b */
    OPERAND_OTHER,   /* a float, [texture, {x, y}], an expression; names in it are in `items` */
} PtxOperandKind;

typedef struct PtxOperand PtxOperand;
struct PtxOperand {
    PtxOperandKind kind;
    bool is_negated; /* !p */
    bool has_offset; /* even +0, for which ptxas -g makes other code */
    PtxSymbol *symbol;
    int64_t value;      /* for a name, the 8 of array+8 */
    const char *suffix; /* the .x of a declared vector, or the .b0 of a video operand; else NULL */
    const char *text;   /* as written, where the members above do not say it all */
    PtxOperand *items;
    size_t count;
};

/* One .loc. Equal ones are the same object, so pointers compare. */
typedef struct PtxLocation PtxLocation;
struct PtxLocation {
    uint32_t file, line, column;
    const char *function;          /* the symbol of the inlined function that holds it, or NULL */
    const PtxLocation *inlined_at; /* the whole chain, out to the function's own body */
};

typedef enum {
    STATEMENT_INSTRUCTION,
    STATEMENT_LABEL,
    STATEMENT_DECLARATION,
    STATEMENT_LOCATION,
    STATEMENT_OPEN, /* { */
    STATEMENT_CLOSE,
    STATEMENT_DIRECTIVE, /* .pragma, .callprototype, .branchtargets and the like */
} PtxStatementKind;

struct PtxStatement {
    PtxStatementKind kind;
    PtxStatement *previous, *next;
    const PtxLocation *location; /* the one in force, or NULL */
    bool is_added;               /* by a pass; no pass checks or counts it */
    PtxSymbol *symbol;           /* of a label */

    PtxSymbol *guard; /* @p, or NULL */
    bool guard_is_negated;
    const char *opcode;     /* "ld" */
    const char **modifiers; /* "global", "L2::128B", "v2", "f32" */
    size_t modifier_count;
    PtxOperand *operands;
    size_t operand_count;
    uint32_t used_bytes; /* a load's mask, where the compiler widened it and says so; else 0 */

    struct PtxDeclaration *declaration; /* these two: the parser's and the printer's own */
    struct PtxScope *scope;
};

struct PtxFunction {
    PtxFunction *next;
    PtxModule *module;
    PtxSymbol *symbol;
    bool is_kernel;
    bool is_added;
    PtxSymbol **parameters; /* not the results */
    size_t parameter_count;
    PtxStatement *first, *last; /* the body's own braces; NULL for a declaration */
    uint32_t register_count;
    struct PtxHeading *heading; /* the parser's and the printer's own */
};

struct PtxModule {
    unsigned version;      /* 807 for .version 8.7 */
    unsigned architecture; /* 90 for sm_90a */
    bool is_debug;         /* .target ..., debug */
    unsigned address_size;
    PtxFunction *functions;       /* in order, declarations too */
    struct PtxContents *contents; /* the parser's and the printer's own */
    struct PtxChunk *chunk;
};

/* A module with no contents, which serves only to allocate from. */
PtxModule *ptx_new_arena(void);
void ptx_release(PtxModule *module);

/* Zeroed memory, and text, that last as long as the module. */
void *ptx_allocate(PtxModule *module, size_t count, size_t size);
__attribute__((format(printf, 2, 3))) const char *ptx_format(PtxModule *module, const char *format,
                                                             ...);

/* A stream into memory, which is the caller's to free once it is closed. */
FILE *ptx_open_text(char **text, size_t *size);
void ptx_close_text(FILE *stream);

/* A removed statement keeps its own links, so that a walk may go on from it. */
void ptx_remove(PtxStatement *statement);
void ptx_move(PtxStatement *statement, PtxStatement *before);

/* The path that .file gives for a location's file, unescaped; NULL when there is none. */
const char *ptx_file(const PtxModule *module, uint32_t file);

/* A variable or a function of the module's own scope, or NULL. */
PtxSymbol *ptx_find(const PtxModule *module, const char *name);

#endif
