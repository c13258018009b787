/* Changes a module. What a pass writes is parsed like any other PTX; a mistake in it is kept for
 * ptx_edit_problem, and the module must then not be used. */
#ifndef CUDACHECK_INSTRUMENT_PTX_EDIT_H
#define CUDACHECK_INSTRUMENT_PTX_EDIT_H

#include "instrument/ptx/flatten.h"

/* Fresh names, in the body's scope. `type` is "b64", "pred" and so on. A label is placed by
 * inserting "NAME:", before or after the branches to it. */
const char *ptx_new_register(PtxFunction *function, const char *type);
const char *ptx_new_label(PtxFunction *function);

/* Inserts statements ahead of `before`, marked is_added and with its location, which the printer
 * honours wherever they stand. Returns the first, or `before` when there is none. Write a
 * register's % as %% in the format. */
__attribute__((format(printf, 3, 4))) PtxStatement *
ptx_insert(PtxFunction *function, PtxStatement *before, const char *format, ...);

/* The same for a call to a function of the module, whose parameters give the types. `result` is a
 * register or NULL; the arguments are registers or numbers, and end with NULL. */
__attribute__((sentinel)) void ptx_insert_call(PtxFunction *function, PtxStatement *before,
                                               const char *result, const char *callee, ...);

/* Inserts a copy of an instruction, with its location and is_added. `guard` is a predicate, perhaps
 * after a !, that replaces its own, or NULL. */
PtxStatement *ptx_insert_copy(PtxFunction *function, PtxStatement *before,
                              const PtxStatement *original, const char *guard);

/* Adds declarations to the module's scope, ahead of all its functions. */
__attribute__((format(printf, 2, 3))) void ptx_declare(PtxModule *module, const char *format, ...);

/* Copies a function or a variable of `library`, and all that it refers to, to the same place, with
 * no linkage and marked is_added. What the module has under that name already stays, and serves. */
void ptx_import(PtxModule *module, const PtxModule *library, const char *name);

/* A heading's directive, such as "maxnreg". The first gives its first number: 0 if it has none,
 * and -1 if the function lacks it. */
int64_t ptx_directive(const PtxFunction *function, const char *name);
void ptx_set_directive(PtxFunction *function, const char *name, uint64_t value);

/* The first mistake, or NULL. */
const char *ptx_edit_problem(const PtxModule *module);

#endif
