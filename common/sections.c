#include "common/sections.h"

#include <string.h>

static Word take(Word *text, size_t length) {
    Word taken = {text->start, length};
    if (length)
        *text = (Word){text->start + length, text->length - length};
    return taken;
}

Word section_take_until(Word *text, char separator) {
    const char *end = text->length ? memchr(text->start, separator, text->length) : NULL;
    Word taken = take(text, end ? (size_t)(end - text->start) : text->length);
    take(text, end != NULL);
    return taken;
}

size_t section_number(Word text) {
    size_t number = 0;
    for (size_t i = 0; i < text.length && text.start[i] >= '0' && text.start[i] <= '9'; i++)
        number = number * 10 + (size_t)(text.start[i] - '0');
    return number;
}

bool sections_take(Word *sections, Word *name, Word *contents) {
    Word line = section_take_until(sections, '\n');
    *name = section_take_until(&line, ' ');
    if (!line.length || section_number(line) > sections->length)
        return false;
    *contents = take(sections, section_number(line));
    return true;
}

Word sections_find(Word sections, const char *name) {
    for (Word each, contents; sections_take(&sections, &each, &contents);)
        if (word_is(each, name))
            return contents;
    return (Word){0};
}

Word sections_before(Word sections, const char *name) {
    Word before = {sections.start, 0};
    for (Word each, contents; sections_take(&sections, &each, &contents) && !word_is(each, name);)
        before.length = (size_t)(sections.start - before.start);
    return before;
}

bool section_take_line(Word *text, const char *first, Word *rest) {
    while (text->length) {
        *rest = section_take_until(text, '\n');
        if (word_is(section_take_until(rest, ' '), first))
            return true;
    }
    return false;
}
