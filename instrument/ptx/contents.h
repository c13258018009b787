/* The parts of the tree that only this folder sees. */
#ifndef CUDACHECK_INSTRUMENT_PTX_CONTENTS_H
#define CUDACHECK_INSTRUMENT_PTX_CONTENTS_H

#include "common/message.h"
#include "instrument/ptx/table.h"

typedef struct PtxContents PtxContents;
typedef struct PtxDeclaration PtxDeclaration;
typedef struct PtxDirective PtxDirective;
typedef struct PtxHeading PtxHeading;
typedef struct PtxItem PtxItem;
typedef struct PtxScope PtxScope;

/* Pointers in a growing array. Start from zeros. */
typedef struct {
    void **items;
    size_t count, capacity;
} PtxList;

struct PtxScope {
    PtxScope *parent;
    PtxFunction *function; /* NULL for the module's */
    PtxTable symbols;
    PtxTable ranges; /* from the %r of %r<9> to its declaration */
    unsigned depth;
    bool has_parameters; /* it declares some, for a call */
};

/* Of one name, or of one range of names. */
struct PtxDeclaration {
    PtxSymbol *symbol; /* for a range, the pattern of its members */
    PtxLinkage linkage;
    const char *attributes; /* ".global .align 4 .b8" */
    const char *type;       /* "b8" */
    const char *dimensions; /* "[16]", or "" */
    PtxOperand *initializer;
    bool is_range;
    uint32_t count;
    PtxList members; /* those of a range that are used */
};

struct PtxDirective {
    const char *name;
    const char *arguments;
};

struct PtxHeading {
    PtxLinkage linkage;
    const char *attributes;
    PtxList results, parameters; /* of declarations */
    PtxList directives;
    PtxScope *body;
    PtxList hoisted; /* declarations that are printed first, so that all the body sees them */
    PtxTable fresh;  /* from a type to the range that ptx_new_register draws on */
    bool is_flat;
};

typedef enum {
    ITEM_VARIABLE,
    ITEM_FUNCTION,
    ITEM_DIRECTIVE,
    ITEM_FILE,
    ITEM_SECTION,
} PtxItemKind;

/* What stands in the module's own scope. */
struct PtxItem {
    PtxItemKind kind;
    PtxItem *next;
    bool is_late; /* it comes after the place for additions */
    PtxDeclaration *variable;
    PtxFunction *function;
    PtxOperand text;  /* of the other kinds; for a file, what follows its number */
    const char *name; /* a directive's or a section's */
    uint32_t file;
};

/* Every PtxLocation is the start of one of these. */
typedef struct {
    PtxLocation location;
    const char *label; /* what follows function_name */
    uint32_t position; /* numbers its file, line and column */
    uint32_t depth;
} PtxPlace;

struct PtxContents {
    const char *target_suffix;  /* the "a" of sm_90a */
    const char *target_options; /* ", texmode_independent", but never debug */
    PtxItem *items;
    PtxItem **item_link; /* these two: where additions go, which is before the first body */
    PtxFunction **function_link;
    PtxScope scope;
    PtxTable definitions; /* from a name to the item that says most about it */
    PtxTable words, files, positions, places;
    PtxList place_list;
    uint64_t fresh_count; /* above the N of every name that begins %ckN or $ckN */
    PtxList unresolved;   /* inserted statements that name what was not yet there */
    Message problem;
};

PtxModule *ptx_new_module(void);

void ptx_list_add(PtxModule *module, PtxList *list, void *item);

const char *ptx_copy(PtxModule *module, Word word);

/* The same, with one copy for all that are equal. */
const char *ptx_intern(PtxModule *module, Word word);

/* Whether `word` is among `words`, which have a space between them. */
bool ptx_word_in(Word word, const char *words);

/* Keeps the first mistake of a pass. */
void ptx_note_problem(PtxModule *module, const char *name, const char *problem);

#endif
