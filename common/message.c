#include "common/message.h"

#include <stdio.h>
#include <string.h>

#include "common/printable.h"

enum {
    LONGEST_INPUT = 80
};

void message_add_word(Message *message, Word word) {
    for (size_t i = 0; i < word.length;) {
        size_t printable = printable_length(word.start + i, word.length - i);
        size_t length = printable ? printable : 1;
        if (message->length + length >= sizeof message->text)
            break;
        memcpy(message->text + message->length, printable ? word.start + i : "?", length);
        message->length += length;
        i += length;
    }
    message->text[message->length] = '\0';
}

void message_add(Message *message, const char *text) {
    message_add_word(message, word_of(text));
}

void message_add_number(Message *message, int number) {
    char digits[16];
    (void)snprintf(digits, sizeof digits, "%d", number);
    message_add(message, digits);
}

void message_add_input(Message *message, Word word) {
    bool too_long = word.length > LONGEST_INPUT;
    message_add_word(message, (Word){word.start, too_long ? LONGEST_INPUT : word.length});
    if (too_long)
        message_add(message, "...");
}
