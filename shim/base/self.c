#include "shim/base/self.h"

#include "common/planted.h"
#include "shim/base/mappings.h"
#include "shim/base/modules.h"

#include <string.h>

static const char *_Atomic library_path;

void self_locate(void) {
    if (library_path)
        return;
    modules_refresh();
    const char *mapped = mapped_file_at((uint64_t)self_locate);
    const Module *module = module_containing((uint64_t)self_locate);
    library_path = mapped || !module ? mapped : module->path;
}

Text self_path_to(const char *name) {
    const char *path = library_path;
    const char *slash = path ? strrchr(path, '/') : NULL;
    Text text = {.failed = !slash};
    if (slash)
        text_format(&text, "%.*s/%s", (int)(slash - path), path, name);
    text.failed = text.failed || is_planted_beside(text.data, path);
    return text;
}
