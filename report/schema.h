/* Checks that a JSON value is a record, so that the rest of report/ can trust its shape. */
#ifndef CUDACHECK_REPORT_SCHEMA_H
#define CUDACHECK_REPORT_SCHEMA_H

#include <jansson.h>

#include "common/message.h"

/* Unknown members and types pass. When the result is false, `problem` names the member. */
bool schema_check(const json_t *record, Message *problem);

#endif
