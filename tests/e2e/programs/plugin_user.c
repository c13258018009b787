/* Reaches CUDA only through plugin.c, which it is linked to. */
#include "case.h"

void *plugin_allocate(size_t size);
int plugin_clear(void *block, size_t size);

CASE(overrun) {
    TRY(plugin_clear(plugin_allocate(SIZE), SIZE + 1));
}
