/* The images of loaded code, kept within reach on drivers that cannot describe a kernel's
 * parameters. A program may free an image as soon as it is loaded. */
#ifndef CUDACHECK_SHIM_STATE_KEPT_IMAGES_H
#define CUDACHECK_SHIM_STATE_KEPT_IMAGES_H

#include "shim/state/layouts.h"

/* For a load that succeeded, from `address` or else from `path`. Does nothing on a newer driver. */
void image_keep(uint64_t code, uint64_t address, const char *path);
void image_drop(uint64_t code);

/* As layout_in_image. */
int layout_in_code(uint64_t code, const char *kernel, Parameter *parameters);

#endif
