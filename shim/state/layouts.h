/* Reads where a kernel's parameters lie out of a cubin or a fatbin, for drivers that cannot say.
 * Every offset in the image is checked. */
#ifndef CUDACHECK_SHIM_STATE_LAYOUTS_H
#define CUDACHECK_SHIM_STATE_LAYOUTS_H

#include <stddef.h>
#include <stdint.h>

enum {
    PARAMETER_LIMIT = 512
};

typedef struct {
    uint16_t offset, size;
} Parameter;

typedef struct {
    const uint8_t *start;
    size_t size;
} Image;

/* Fills up to PARAMETER_LIMIT and returns how many; -1 when no cubin that is plain or packed with
 * LZ4 has the kernel. */
int layout_in_image(Image image, const char *kernel, Parameter *parameters);

#endif
