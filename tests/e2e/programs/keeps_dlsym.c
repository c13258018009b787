/* In a position-dependent build, the global scope's dlsym is this program's own PLT entry. */
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    void *(*volatile look_up)(void *, const char *) = dlsym;
    int (*set_device)(int) =
        (int (*)(int))look_up(dlopen("libcudart.so.13", RTLD_NOW), "cudaSetDevice");
    printf("status %d\n", set_device(77)); // @bug @finds invalid-device
    return 0;
}
