/* Compares words as people type them: case, '-' and '_' make no difference. */
#ifndef CUDACHECK_COMMON_SPELLING_H
#define CUDACHECK_COMMON_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

/* Borrowed text that need not end in a NUL. */
typedef struct {
    const char *start;
    size_t length;
} Word;

Word word_of(const char *text);

/* Strips surrounding white space, and then one pair of quotes. */
Word word_trim(Word word);

bool word_matches(Word a, Word b);

/* Whether `typed` could be a slip for `right`, or a longer or shorter form of it. */
bool word_is_near(Word typed, Word right);

/* How unlike two words are; only the order of the results has a meaning. */
size_t word_distance(Word a, Word b);

/* The entry at `index` of a list such as "a|b|c"; its start is NULL past the end. */
Word word_in_list(const char *list, int index);

/* The index of the entry of `list` that `word` matches, or -1. */
int word_index_in_list(const char *list, Word word);

/* The entry that is most like `word`. */
Word word_nearest_in_list(const char *list, Word word);

/* Byte for byte, unlike the rest. */
bool word_is(Word word, const char *text);

#endif
