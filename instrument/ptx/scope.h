/* What names mean. */
#ifndef CUDACHECK_INSTRUMENT_PTX_SCOPE_H
#define CUDACHECK_INSTRUMENT_PTX_SCOPE_H

#include "instrument/ptx/contents.h"

PtxScope *ptx_scope_open(PtxModule *module, PtxScope *parent, PtxFunction *function);

/* Makes a symbol like `pattern`, and has `name` mean it in the scope. */
PtxSymbol *ptx_scope_add(PtxModule *module, PtxScope *scope, Word name, PtxSymbol pattern);

/* These two take the name that the symbol has now. */
void ptx_scope_bind(PtxModule *module, PtxScope *scope, PtxSymbol *symbol);
void ptx_scope_bind_range(PtxModule *module, PtxScope *scope, PtxDeclaration *range);

/* Searches outwards. NULL when the name is not declared. */
PtxSymbol *ptx_scope_find(PtxModule *module, PtxScope *scope, Word name);

/* Gives the names in an operand their symbols, and says whether all have one or are PTX's own. A
 * label may be defined after its use, so labels wait until `with_labels`. */
bool ptx_resolve(PtxModule *module, PtxScope *scope, PtxOperand *operand, bool with_labels);

/* A name that nothing in the module begins with. `sign` is % or $. */
const char *ptx_fresh_name(PtxModule *module, char sign);

#endif
