/* Lists the architectures in a fatbin, a cubin or PTX text. */
#ifndef CUDACHECK_SHIM_CHECKS_IMAGE_H
#define CUDACHECK_SHIM_CHECKS_IMAGE_H

#include "shim/base/text.h"

/* As "sm_80, PTX for compute_100"; empty when the image is gone or not understood. */
Phrase image_architectures(uint64_t image);

#endif
