/* Leaves out the frames that are not the user's, so that frame #0 is the line to change. */
#ifndef CUDACHECK_REPORT_FOLD_H
#define CUDACHECK_REPORT_FOLD_H

#include <jansson.h>
#include <stdbool.h>

/* The checker's frames and those below main are always left out, so they need no symbols. */
bool fold_is_checker(const json_t *finding, const json_t *frame);
bool fold_is_main(const json_t *frame);

/* Folds `stack`, a symbolized stack of `finding`, in place. One with no frame of the user's loses
 * only the checker's own. */
void fold_stack(const json_t *finding, json_t *stack);

/* The same for a stack on the GPU. */
void fold_device_stack(json_t *stack);
bool is_users_on_device(const json_t *frame);

#endif
