/* Explains a SIGSEGV on memory that the table knows. */
#ifndef CUDACHECK_SHIM_CHECKS_HOST_ACCESS_H
#define CUDACHECK_SHIM_CHECKS_HOST_ACCESS_H

#include "shim/checks/finding.h"

/* `may_be_planned`: the page is mapped and the program has a handler, as with a collector's guard
 * page, which may lie where CUDA's memory once did. */
Finding *check_host_access(uint64_t address, bool is_write, bool may_be_planned);

#endif
