/* What the fuzzers share. */
#ifndef CUDACHECK_TESTS_FUZZ_TOOLS_FUZZ_H
#define CUDACHECK_TESTS_FUZZ_TOOLS_FUZZ_H

#include "symbolize/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

#define REQUIRE(condition) ((condition) ? (void)0 : broken(__FILE__, __LINE__, #condition))
_Noreturn void broken(const char *file, int line, const char *condition);

/* The input as a file. Seeds name it too, as the source file of their frames. */
#define INPUT_PATH "/proc/self/fd/99"
int input_file(const void *data, size_t size);

/* The input up to its first NUL, with no room behind it, for the caller to free. */
char *input_text(const uint8_t *data, size_t size);

/* `text` is valid after output_end, and is then the caller's to free. */
typedef struct {
    FILE *file;
    char *text;
    size_t size;
} Output;

FILE *output_start(Output *output);
char *output_end(Output *output);

/* Runs a subcommand, and gives its standard output for the caller to free. What it writes to
 * standard error must be printable, and a failure must have written something there. */
char *run_command(int (*command)(char **arguments), const char *flag, int *status);

/* Makes it the only memory that the library's peek finds mapped. */
void let_peek_at(Bytes memory);

bool is_within(Bytes whole, const void *start, size_t size);

/* Whether a terminal would act on nothing in it but tabs and newlines. */
bool is_printable(const char *text);

#endif
