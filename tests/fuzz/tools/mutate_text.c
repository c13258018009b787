#include "tests/fuzz/tools/mutate.h"

#include <ctype.h>

enum {
    ATTEMPTS = 32
};

static bool is_in_line(int c) {
    return c != '\n';
}

static bool is_in_word(int c) {
    return isalnum(c) || c == '_' || c == '%' || c == '$';
}

static bool is_in_item(int c) {
    return c != ',' && c != ';' && c != '\n';
}

static Piece random_piece(const uint8_t *data, size_t size, bool (*holds)(int), unsigned *seed) {
    size_t start = random_below(seed, size), end = start;
    while (start && holds(data[start - 1]))
        start--;
    while (end < size && holds(data[end]))
        end++;
    return (Piece){start, end - start};
}

Piece random_line(const uint8_t *data, size_t size, unsigned *seed) {
    Piece line = random_piece(data, size, is_in_line, seed);
    line.size += line.start + line.size < size;
    return line;
}

size_t replace_piece(uint8_t *data, size_t size, size_t capacity, Piece old, Bytes other) {
    if (size - old.size + other.size > capacity)
        return size;
    uint8_t *copy = malloc(other.size + 1);
    REQUIRE(copy);
    memcpy(copy, other.data, other.size);
    memmove(data + old.start + other.size, data + old.start + old.size,
            size - old.start - old.size);
    memcpy(data + old.start, copy, other.size);
    free(copy);
    return size - old.size + other.size;
}

/* What tells a register from a number, and a modifier from an opcode. */
static int kind_of(const uint8_t *data, Piece word) {
    if (!word.size)
        return -1;
    if (isalpha(data[word.start]))
        return word.start ? data[word.start - 1] : 0;
    return isdigit(data[word.start]) ? '0' : data[word.start];
}

static Bytes word_like(const uint8_t *data, size_t size, Piece word, unsigned *seed) {
    static const char *const edges[] = {"0",
                                        "1",
                                        "-1",
                                        "3",
                                        "65536",
                                        "2147483647",
                                        "4294967295",
                                        "4294967296",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "18446744073709551615"};
    if (kind_of(data, word) == '0' && random_below(seed, 2)) {
        const char *edge = RANDOM_OF(seed, edges);
        return (Bytes){(const uint8_t *)edge, strlen(edge)};
    }
    Piece other = random_piece(data, size, is_in_word, seed);
    int attempts = random_below(seed, 8) ? ATTEMPTS : 0;
    while (attempts-- && kind_of(data, other) != kind_of(data, word))
        other = random_piece(data, size, is_in_word, seed);
    return (Bytes){data + other.start, other.size};
}

static Piece with_separator(Piece piece) {
    return piece.start ? (Piece){piece.start - 1, piece.size + 1} : piece;
}

size_t mutate_text(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Piece line = random_line(data, size, &seed), other = random_line(data, size, &seed);
    Piece word = random_piece(data, size, is_in_word, &seed);
    switch (random_below(&seed, 10)) {
    case 0:
    case 1:
        return LLVMFuzzerMutate(data, size, capacity);
    case 2:
        return replace_piece(data, size, capacity, line, (Bytes){data, 0});
    case 3:
        return replace_piece(data, size, capacity, (Piece){line.start, 0},
                             (Bytes){data + other.start, other.size});
    case 4:
        word = random_below(&seed, 2) ? word : random_piece(data, size, is_in_item, &seed);
        return replace_piece(data, size, capacity, with_separator(word), (Bytes){data, 0});
    default:
        return replace_piece(data, size, capacity, word, word_like(data, size, word, &seed));
    }
}
