/* Explains a call that found no code for this GPU. */
#ifndef CUDACHECK_SHIM_CHECKS_ARCHITECTURE_H
#define CUDACHECK_SHIM_CHECKS_ARCHITECTURE_H

#include "shim/checks/finding.h"

Finding *explain_architecture(const Call *call);

#endif
