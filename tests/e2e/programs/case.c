#include "case.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_CASES = 64,
    BROKEN_CASE = 99
};

int buggy = 1;
const char *case_argument = "";
char host[4 * SIZE];

static struct {
    const char *name;
    void (*run)(void);
} cases[MOST_CASES];
static int case_count;

void case_register(const char *name, void (*run)(void)) {
    HOLDS(case_count < MOST_CASES);
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

void case_fail(int line, int code) {
    (void)fprintf(stderr, "line %d: unexpected failure %d\n", line, code);
    _exit(BROKEN_CASE);
}

void case_tried(int line, int code, int last_error) {
    if (!buggy)
        case_require(line, code);
    printf("line %d: code %d, last error %d\n", line, code, last_error);
}

int main(int argc, char **argv) {
    /* Cases crash and fork, which would lose or double buffered output. */
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 2)
        case_argument = argv[2];
    buggy = strcmp(case_argument, "fixed") != 0;
    for (int i = 0; argc > 1 && i < case_count; i++) {
        if (strcmp(cases[i].name, argv[1]) == 0) {
            cases[i].run();
            puts("done");
            return 0;
        }
    }
    (void)fprintf(stderr, "usage: %s CASE [fixed]\n", argv[0]);
    return BROKEN_CASE;
}
