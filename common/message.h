/* Builds one line for a person to read, in a fixed buffer. Start from `Message m = {0}`.
 * What does not fit is dropped, and what a terminal would act on becomes '?'. */
#ifndef CUDACHECK_COMMON_MESSAGE_H
#define CUDACHECK_COMMON_MESSAGE_H

#include "common/spelling.h"

typedef struct {
    size_t length;
    char text[384];
} Message;

void message_add(Message *message, const char *text);
void message_add_word(Message *message, Word word);
void message_add_number(Message *message, int number);

/* Adds what the user typed, shortened so that the advice after it still fits. */
void message_add_input(Message *message, Word word);

#endif
