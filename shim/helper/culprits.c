#include "shim/helper/culprits.h"

#include "shim/helper/channel.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void parse_dimensions(char *text, uint32_t dimensions[3]) {
    for (int axis = 0; axis < 3; axis++)
        dimensions[axis] = (uint32_t)strtoul(text, &text, 10);
}

/* The bytes take the place of their digits. */
static void parse_arguments(char *text, Culprit *culprit) {
    culprit->arguments = (const uint8_t *)text;
    culprit->argument_size = strlen(text) / 2;
    for (size_t i = 0; i < culprit->argument_size; i++)
        text[i] = (char)strtoul((const char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
}

static void parse_line(Culprit *culprit, const char *key, char *value) {
    if (strcmp(key, "grid") == 0)
        parse_dimensions(value, culprit->grid);
    else if (strcmp(key, "block") == 0)
        parse_dimensions(value, culprit->block);
    else if (strcmp(key, "arguments") == 0)
        parse_arguments(value, culprit);
    else if (strcmp(key, "device") == 0)
        culprit->device = value;
}

static void parse(Culprits *culprits) {
    for (char *line = culprits->bytes.data, *end; line && (end = strchr(line, '\n'));
         line = end + 1) {
        *end = '\0';
        char *value = strchrnul(line, ' ');
        if (*value)
            *value++ = '\0';
        if (strcmp(line, "kernel") == 0) {
            if (culprits->count == CULPRIT_LIMIT)
                return;
            culprits->items[culprits->count++].kernel = value;
        } else if (culprits->count) {
            parse_line(&culprits->items[culprits->count - 1], line, value);
        }
    }
}

void culprits_read(Culprits *culprits, int dump, bool is_hang) {
    *culprits = (Culprits){0};
    Text request = {0};
    Reply reply;
    text_format(&request, "{\"dump\":\"/proc/%d/fd/%d\",\"hang\":%s}\n", (int)getpid(), dump,
                is_hang ? "true" : "false");
    if (helper_ask(&request, &reply) == 0) {
        culprits->bytes = reply.text;
        reply.text = (Text){0};
        parse(culprits);
    }
    reply_release(&reply);
    text_release(&request);
}

void culprits_release(Culprits *culprits) {
    text_release(&culprits->bytes);
}
