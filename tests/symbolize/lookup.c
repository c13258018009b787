/* Drives symbolize.h from standard input, one request a line, and answers each with one line.
 *
 *   open BUILD_ID|- PATH   ->  the binary's build id, "-" if it has none, or "failed"
 *   at HEX_ADDRESS [LIMIT] ->  function, file and line of each frame, all separated by tabs
 *   tails HEX_ADDRESS [CUDA_CALL|HEX_CALLEE] -> the same, for the tail calls that follow a call */
#include "symbolize/symbolize.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAMES_MAX = 256
};

static Binary *open_binary(Symbolizer *symbolizer, char *request) {
    const char *build_id = strsep(&request, " ");
    Binary *binary = symbolizer_open(symbolizer, request, strcmp(build_id, "-") ? build_id : NULL);
    if (!binary)
        puts("failed");
    else
        puts(binary_build_id(binary) ? binary_build_id(binary) : "-");
    return binary;
}

/* A damaged file can have any bytes in its names. */
static void print_field(const char *text) {
    for (; text && *text; text++)
        putchar((unsigned char)*text < ' ' ? '?' : *text);
    putchar('\t');
}

static void print_frames(Binary *binary, uint64_t address, size_t limit) {
    SourceFrame frames[FRAMES_MAX];
    size_t count = binary ? binary_symbolize(binary, address, frames, limit) : 0;
    for (size_t i = 0; i < count; i++) {
        print_field(frames[i].function);
        print_field(frames[i].file);
        printf("%u\t", frames[i].line);
    }
}

static void print_address(Binary *binary, char *request) {
    uint64_t address = strtoull(request, &request, 16);
    print_frames(binary, address, *request ? strtoul(request, NULL, 10) % FRAMES_MAX : FRAMES_MAX);
    putchar('\n');
}

static void print_tail_calls(Binary *binary, char *request) {
    uint64_t address = strtoull(strsep(&request, " "), NULL, 16);
    TailCalls calls = {0};
    if (binary && (!request || strncmp(request, "cu", 2) == 0))
        calls = binary_tail_calls_to_cuda(binary, address, request);
    else if (binary)
        calls = binary_tail_calls(binary, address, binary, strtoull(request, NULL, 16));
    for (size_t i = 0; i < calls.count; i++)
        print_frames(binary, calls.addresses[i], FRAMES_MAX);
    putchar('\n');
}

int main(void) {
    Symbolizer *symbolizer = symbolizer_create();
    Binary *binary = NULL;
    char line[8192];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        char *request = line;
        const char *verb = strsep(&request, " ");
        if (strcmp(verb, "open") == 0)
            binary = open_binary(symbolizer, request);
        else if (strcmp(verb, "tails") == 0)
            print_tail_calls(binary, request);
        else
            print_address(binary, request);
        fflush(stdout);
    }
    symbolizer_destroy(symbolizer);
    return 0;
}
