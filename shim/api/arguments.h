/* Reads a call's arguments for a report. Pointers among them may be wild. */
#ifndef CUDACHECK_SHIM_API_ARGUMENTS_H
#define CUDACHECK_SHIM_API_ARGUMENTS_H

#include "shim/api/call.h"
#include "shim/base/text.h"

/* Adds the argument as a person would read it: a name for an enum, fields for a struct. */
void argument_format(Text *text, const Call *call, const ApiMember *parameter);

/* The name of the call's status, or its number. */
Phrase status_name(const ApiFunction *function, uint32_t status);

/* Visits each address, stream and event in the arguments and the structs that they point to. */
typedef void ArgumentVisitor(const char *name, ApiKind kind, uint64_t value, void *context);
void arguments_visit(const Call *call, ArgumentVisitor *visit, void *context);

#endif
