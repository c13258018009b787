// A small library for loader.c. It imports what a static cudart does, so its symbols are searched.
#include <dlfcn.h>
#include <sstream>

extern "C" void *plugin_start(int version) {
    std::ostringstream name;
    name << "backend" << version;
    return dlsym(dlopen(name.str().c_str(), RTLD_NOW), "start");
}
