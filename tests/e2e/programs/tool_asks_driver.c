/* A preloaded tool that makes a failing call of its own before the program starts. */
#include <dlfcn.h>
#include <stdio.h>

__attribute__((constructor)) static void ask_driver(void) {
    int (*init)(unsigned) = (int (*)(unsigned))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");
    printf("the tool got %d\n", init(7)); // @asks
}
