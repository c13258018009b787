#include "common/spelling.h"

#include <stdint.h>
#include <string.h>

/* Longer than any right word, so that cutting a wrong one here cannot make it match. */
enum {
    LONGEST_WORD = 47
};

typedef struct {
    char letters[LONGEST_WORD + 1];
    size_t length;
} Folded;

Word word_of(const char *text) {
    return (Word){text, strlen(text)};
}

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static Word trim_spaces(Word word) {
    while (word.length && is_space(word.start[0]))
        word = (Word){word.start + 1, word.length - 1};
    while (word.length && is_space(word.start[word.length - 1]))
        word.length--;
    return word;
}

Word word_trim(Word word) {
    word = trim_spaces(word);
    if (word.length >= 2 && (word.start[0] == '"' || word.start[0] == '\'') &&
        word.start[word.length - 1] == word.start[0])
        return trim_spaces((Word){word.start + 1, word.length - 2});
    return word;
}

/* tolower would follow the program's locale, where I may not be the capital of i. */
static Folded fold(Word word) {
    Folded folded = {{0}, 0};
    for (size_t i = 0; i < word.length && folded.length < LONGEST_WORD; i++) {
        char c = word.start[i];
        bool is_separator = i > 0 && (c == '-' || c == '_');
        if (!is_separator)
            folded.letters[folded.length++] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    return folded;
}

bool word_matches(Word a, Word b) {
    Folded first = fold(a);
    Folded second = fold(b);
    return strcmp(first.letters, second.letters) == 0;
}

static uint8_t smaller(int a, int b) {
    return (uint8_t)(a < b ? a : b);
}

/* Levenshtein's distance, one row at a time. */
static size_t count_edits(const Folded *a, const Folded *b) {
    uint8_t row[LONGEST_WORD + 1] = {0};
    for (size_t j = 0; j <= b->length; j++)
        row[j] = (uint8_t)j;
    for (size_t i = 0; i < a->length; i++) {
        uint8_t diagonal = row[0]++;
        for (size_t j = 0; j < b->length; j++) {
            int replaced = diagonal + (a->letters[i] != b->letters[j]);
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[b->length];
}

/* LOG_FILE means LOG and LEAK_CHECK means LEAKS, though other names are fewer edits away. */
static bool share_a_stem(const Folded *a, const Folded *b) {
    if (a->length < 3 || b->length < 3)
        return false;
    return strstr(a->letters, b->letters) || strstr(b->letters, a->letters) ||
           strncmp(a->letters, b->letters, 4) == 0;
}

static bool differ_by_a_swap(const Folded *a, const Folded *b) {
    size_t i = 0;
    while (i < a->length && a->letters[i] == b->letters[i])
        i++;
    return a->length == b->length && i + 1 < a->length && a->letters[i] == b->letters[i + 1] &&
           a->letters[i + 1] == b->letters[i] &&
           strcmp(a->letters + i + 2, b->letters + i + 2) == 0;
}

size_t word_distance(Word a, Word b) {
    Folded first = fold(a);
    Folded second = fold(b);
    size_t edits = differ_by_a_swap(&first, &second) ? 1 : count_edits(&first, &second);
    size_t longer = first.length > second.length ? first.length : second.length;
    bool is_near = 3 * edits <= longer || share_a_stem(&first, &second);
    return is_near ? edits : edits + LONGEST_WORD;
}

bool word_is_near(Word typed, Word right) {
    return word_distance(typed, right) < LONGEST_WORD;
}

Word word_in_list(const char *list, int index) {
    for (; index > 0; index--) {
        list = strchr(list, '|');
        if (!list)
            return (Word){NULL, 0};
        list++;
    }
    return (Word){list, strcspn(list, "|")};
}

int word_index_in_list(const char *list, Word word) {
    for (int i = 0; word_in_list(list, i).start; i++)
        if (word_matches(word, word_in_list(list, i)))
            return i;
    return -1;
}

Word word_nearest_in_list(const char *list, Word word) {
    Word nearest = word_in_list(list, 0), each;
    for (int i = 1; (each = word_in_list(list, i)).start; i++)
        if (word_distance(word, each) < word_distance(word, nearest))
            nearest = each;
    return nearest;
}

bool word_is(Word word, const char *text) {
    return word.length == strlen(text) &&
           (!word.length || memcmp(word.start, text, word.length) == 0);
}
