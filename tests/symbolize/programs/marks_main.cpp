#include "marks.h"

#include <link.h>
#include <stdio.h>

volatile int always = 1;

static int read_load_bias(dl_phdr_info *program, size_t, void *bias) {
    *static_cast<size_t *>(bias) = program->dlpi_addr;
    return 1;
}

static void print(void *return_address, const char *inner, const char *middle, const char *outer) {
    size_t bias = 0;
    dl_iterate_phdr(read_load_bias, &bias);
    printf("%zx\t%s\t%s\t%s\n", reinterpret_cast<size_t>(return_address) - 1 - bias, inner,
           middle ? middle : "", outer ? outer : "");
}

APART void mark(const char *inner, const char *middle, const char *outer) {
    print(__builtin_return_address(0), inner, middle, outer);
}

APART void mark_rarely(const char *inner, const char *outer) {
    print(__builtin_return_address(0), inner, outer, nullptr);
}

int main() {
    mark(FRAME("main"));
    shapes::Box().open(FRAME("main"));
    shapes::in_both_units();
    second_unit();
    return 0;
}
