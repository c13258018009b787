/* A program without CUDA. It opens each library that it is given, as Python does its extensions. */
#include <dlfcn.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        if (!library || !dlsym(library, "plugin_start"))
            return 1;
    }
    return 0;
}
