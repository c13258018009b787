#include "shim/state/asserts.h"

#include "shim/base/lock.h"

#include <stdatomic.h>
#include <string.h>

static const char THREAD[] = ": block: [";
static const char OPENING[] = " Assertion `";
static const char CLOSING[] = "` failed.";

static char line_so_far[ASSERT_LINE_LIMIT];
static size_t length;
static DeviceAssert first;
static atomic_bool heard;

/* Both a path and a function's name may hold colons. */
static char *end_of_place(char *line, const char *limit) {
    for (char *colon = line; (colon = strchr(colon, ':')) && colon < limit; colon++) {
        size_t digits = strspn(colon + 1, "0123456789");
        if (digits && strncmp(colon + 1 + digits, ": ", 2) == 0)
            return colon + 1 + digits;
    }
    return NULL;
}

/* Cuts `line` into its parts. False, with `line` unchanged, if it is about something else. */
static bool assert_parse(char *line, DeviceAssert *parts) {
    char *thread = strstr(line, THREAD);
    char *opening = thread ? strstr(thread, OPENING) : NULL;
    char *place_end = opening ? end_of_place(line, thread) : NULL;
    if (!place_end)
        return false;
    char *expression = opening + strlen(OPENING);
    size_t size = strlen(expression);
    if (size >= strlen(CLOSING) && strcmp(expression + size - strlen(CLOSING), CLOSING) == 0)
        expression[size - strlen(CLOSING)] = '\0';
    *place_end = *thread = *opening = '\0';
    *parts = (DeviceAssert){line, place_end < thread ? place_end + 2 : "", thread + 2, expression};
    return true;
}

void asserts_overhear(const char *piece, size_t size) {
    lock_take(LOCK_FAILURES);
    for (size_t i = 0; i < size && !heard; i++) {
        if (piece[i] == '\n') {
            line_so_far[length] = '\0';
            length = 0;
            heard = assert_parse(line_so_far, &first);
        } else if (length < sizeof line_so_far - 1) {
            line_so_far[length++] = piece[i];
        }
    }
    lock_drop(LOCK_FAILURES);
}

const DeviceAssert *assert_heard(void) {
    return heard ? &first : NULL;
}

void asserts_forget(void) {
    heard = false;
}
