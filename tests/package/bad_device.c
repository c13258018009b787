/* Makes one call that fails with or without a GPU, then prints which files the process mapped. */
#include <stdio.h>

#include <cudacheck.h>

int cudaSetDevice(int device);

int main(void) {
    cudaSetDevice(9999); /* the bad call */
    printf("errors: %lu\n", cudacheck_error_count());

    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps)
        return 1;
    char line[4096];
    while (fgets(line, sizeof line, maps))
        fputs(line, stdout);
    fclose(maps);
    return 0;
}
