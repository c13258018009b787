/* A unit test is a program that exits with 1 at the first check that fails. */
#ifndef CUDACHECK_TESTS_UNIT_UNIT_H
#define CUDACHECK_TESTS_UNIT_UNIT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* `subject` tells which item of a list failed. */
#define CHECK_FOR(subject, condition) check(!!(condition), __FILE__, __LINE__, #condition, subject)
#define CHECK(condition) CHECK_FOR("", condition)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, __FILE__, __LINE__)

static inline void check(int holds, const char *file, int line, const char *condition,
                         const char *subject) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s %s\n", file, line, condition, subject);
    exit(1);
}

static inline void check_text(const char *actual, const char *expected, const char *file,
                              int line) {
    if (actual && strcmp(actual, expected) == 0)
        return;
    fprintf(stderr, "%s:%d:\n   found %s\nexpected %s\n", file, line, actual ? actual : "(null)",
            expected);
    exit(1);
}

/* Every run of a test draws the same numbers. */
static inline uint64_t random_below(uint64_t limit) {
    static unsigned short seed[3] = {1, 2, 3};
    return (uint64_t)nrand48(seed) % limit;
}

/* A copy of at most a page, followed at once by memory that cannot be read. */
static inline uint64_t at_edge_of_memory(const void *bytes, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(size <= page && pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return (uint64_t)memcpy(pages + page - size, bytes, size);
}

static inline uint64_t unreadable_address(void) {
    return at_edge_of_memory("", 0);
}

#endif
