#include "tests/fuzz/tools/mutate.h"

#include <jansson.h>

enum {
    TEXT_LIMIT = 600
};

static json_t *mutated_text(const json_t *value) {
    char text[TEXT_LIMIT];
    size_t size = strnlen(json_string_value(value), sizeof text);
    memcpy(text, json_string_value(value), size);
    return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, size, sizeof text));
}

/* NULL stands for none, which drops a member. */
static json_t *other_value(const json_t *value, unsigned *seed) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "-1",
                                          "2147483648",
                                          "1e300",
                                          "-1e300",
                                          "9223372036854775807",
                                          "-9223372036854775808"};
    static const char *const others[] = {
        "", "", "null", "true", "7", "\"\"", "[]", "{}", "[{}]", "\"\\u001b[2J\\u009b\\u202e\\r\""};
    bool keeps_type = random_below(seed, 3);
    if (keeps_type && json_is_string(value))
        return mutated_text(value);
    return json_loads(keeps_type && json_is_number(value) ? RANDOM_OF(seed, numbers)
                                                          : RANDOM_OF(seed, others),
                      JSON_DECODE_ANY, NULL);
}

static bool goes_into(const json_t *value, unsigned *seed) {
    return json_object_size(value) + json_array_size(value) && random_below(seed, 6);
}

static void mutate_within(json_t *parent, unsigned *seed) {
    size_t index = random_below(seed, json_object_size(parent) + json_array_size(parent));
    void *member = json_object_iter(parent);
    for (size_t i = 0; i < index; i++)
        member = json_object_iter_next(parent, member);
    json_t *value = member ? json_object_iter_value(member) : json_array_get(parent, index);
    if (goes_into(value, seed)) {
        mutate_within(value, seed);
    } else if (!member && random_below(seed, 2)) {
        json_array_insert_new(parent, random_below(seed, json_array_size(parent)),
                              json_deep_copy(value));
    } else {
        json_t *other = other_value(value, seed);
        if (member && other)
            json_object_iter_set_new(parent, member, other);
        else if (member)
            json_object_del(parent, json_object_iter_key(member));
        else if (other)
            json_array_set_new(parent, index, other);
        else
            json_array_remove(parent, index);
    }
}

size_t mutate_json(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Piece line = random_line(data, size, &seed);
    json_t *record = json_loadb((const char *)data + line.start, line.size, 0, NULL);
    if (!record || random_below(&seed, 4) == 0) {
        json_decref(record);
        return mutate_text(data, size, capacity, seed);
    }
    mutate_within(record, &seed);
    Output changed;
    json_dumpf(record, output_start(&changed), JSON_COMPACT);
    fputc('\n', changed.file);
    output_end(&changed);
    size =
        replace_piece(data, size, capacity, line, (Bytes){(uint8_t *)changed.text, changed.size});
    free(changed.text);
    json_decref(record);
    return size;
}
