/* The GPU code that is loaded: images, the kernels in them, and the runtime's variables. */
#ifndef CUDACHECK_SHIM_STATE_CODE_H
#define CUDACHECK_SHIM_STATE_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KERNEL_NAME_LIMIT = 16384,
    NAMESAKE_LIMIT = 64
};

typedef struct {
    const char *symbol;                /* lasting */
    bool is_function;                  /* a CUfunction, not a CUkernel */
    bool was_sought;                   /* the driver has been asked for its code */
    uint64_t code;                     /* its module or library, or 0 when that is not known */
    const struct Signature *signature; /* NULL until its first launch */
} Kernel;

typedef struct {
    uint64_t name; /* a string in the program's memory, which may be gone */
    uint64_t size;
} Variable;

/* The image stays in the program's memory, and may be gone. 0 forgets it, or means unknown. */
void code_set_image(uint64_t code, uint64_t image);
uint64_t code_image(uint64_t code);

/* A library's module stands for the library, which is its owner; other code owns itself. */
void code_set_owner(uint64_t module, uint64_t library);
uint64_t code_owner(uint64_t code);

/* Moves on when what is known of a kernel's handle changes. Takes no lock. */
uint64_t kernels_epoch(void);

void kernels_add(uint64_t handle, Kernel kernel);

/* Forgets the kernels whose handles may now go to others: all but those of other code. After the
 * end of a context, which takes modules with it, pass 0: all signatures are then asked for again.
 */
void kernels_unload(uint64_t code);

bool kernel_find(uint64_t handle, Kernel *found);

/* The handles with this lasting symbol: all, or only CUkernels with known code. Returns how many it
 * wrote. */
size_t kernels_named(const char *symbol, bool takes_all, uint64_t *handles, size_t capacity);

/* By the address of the host's stand-in for a __device__ or __constant__ variable. */
void variables_add(uint64_t stand_in, Variable variable);
bool variable_find(uint64_t stand_in, Variable *found);

#endif
