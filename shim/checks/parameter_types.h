/* The types of a kernel's parameters, which the helper reads from its name. */
#ifndef CUDACHECK_SHIM_CHECKS_PARAMETER_TYPES_H
#define CUDACHECK_SHIM_CHECKS_PARAMETER_TYPES_H

#include "shim/base/text.h"
#include "shim/state/signatures.h"

typedef enum {
    AUTHOR_UNKNOWN, /* there is no helper */
    AUTHOR_PROGRAM,
    AUTHOR_LAMBDA,
    AUTHOR_LIBRARY,
} Author;

typedef enum {
    CLASS_UNKNOWN,
    CLASS_POINTER,
    CLASS_STRUCT,
    CLASS_SCALAR,
} TypeClass;

typedef struct {
    TypeClass type_class;
    const char *name; /* lasting; NULL when it is unknown, or too long to be of help */
} ParameterType;

typedef struct KernelTypes {
    Author author;
    size_t count; /* 0, or that of the signature */
    ParameterType parameters[];
} KernelTypes;

/* Asks the helper the first time, unless this thread holds a lock. Never NULL; it lasts for ever.
 */
const KernelTypes *types_of(const Signature *signature);

/* Without asking; `types` may be NULL. */
TypeClass parameter_class(const KernelTypes *types, size_t index);

/* "argument 2 (float const*)", or "the word at byte 8 of argument 1 (View)". */
Phrase argument_words(const KernelTypes *types, const ArgumentWord *word);

#endif
