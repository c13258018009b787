#include "tests/fuzz/tools/fuzz.h"

#include "common/printable.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    INPUT_DESCRIPTOR = 99
};

void broken(const char *file, int line, const char *condition) {
    dprintf(STDERR_FILENO, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

int input_file(const void *data, size_t size) {
    int file = memfd_create("input", 0);
    REQUIRE(dup2(file, INPUT_DESCRIPTOR) == INPUT_DESCRIPTOR && close(file) == 0);
    REQUIRE(pwrite(INPUT_DESCRIPTOR, data, size, 0) == (ssize_t)size);
    return INPUT_DESCRIPTOR;
}

char *input_text(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    return text;
}

FILE *output_start(Output *output) {
    output->file = open_memstream(&output->text, &output->size);
    REQUIRE(output->file);
    return output->file;
}

char *output_end(Output *output) {
    REQUIRE(fclose(output->file) == 0);
    return output->text;
}

char *run_command(int (*command)(char **arguments), const char *flag, int *status) {
    FILE *real_out = stdout, *real_errors = stderr;
    Output out, errors;
    stdout = output_start(&out);
    stderr = output_start(&errors);
    *status = command((char *[]){(char *)flag, (char *)INPUT_PATH, NULL});
    stdout = real_out;
    stderr = real_errors;
    REQUIRE(is_printable(output_end(&errors)));
    REQUIRE(*status == 0 || errors.size);
    free(errors.text);
    return output_end(&out);
}

bool is_within(Bytes whole, const void *start, size_t size) {
    uintptr_t offset = (uintptr_t)start - (uintptr_t)whole.data;
    return !size || (offset <= whole.size && size <= whole.size - offset);
}

bool is_printable(const char *text) {
    for (size_t left = strlen(text), length; left; text += length, left -= length) {
        length = *text == '\n' || *text == '\t' ? 1 : printable_length(text, left);
        if (!length)
            return false;
    }
    return true;
}
