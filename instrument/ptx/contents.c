#include "instrument/ptx/contents.h"

#include <string.h>

PtxModule *ptx_new_module(void) {
    PtxModule *module = ptx_new_arena();
    module->contents = ptx_allocate(module, 1, sizeof *module->contents);
    return module;
}

const char *ptx_file(const PtxModule *module, uint32_t file) {
    return ptx_table_get(&module->contents->files, (Word){(const char *)&file, sizeof file});
}

PtxSymbol *ptx_find(const PtxModule *module, const char *name) {
    return ptx_table_get(&module->contents->scope.symbols, word_of(name));
}

void ptx_list_add(PtxModule *module, PtxList *list, void *item) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        void **items = ptx_allocate(module, list->capacity, sizeof *items);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = item;
}

const char *ptx_copy(PtxModule *module, Word word) {
    return memcpy(ptx_allocate(module, word.length + 1, 1), word.start, word.length);
}

const char *ptx_intern(PtxModule *module, Word word) {
    return ptx_table_entry(module, &module->contents->words, word)->key;
}

bool ptx_word_in(Word word, const char *words) {
    while (*words) {
        size_t length = 0;
        while (words[length] && words[length] != ' ')
            length++;
        if (length == word.length && memcmp(words, word.start, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

void ptx_note_problem(PtxModule *module, const char *name, const char *problem) {
    Message *message = &module->contents->problem;
    if (message->length)
        return;
    message_add_input(message, word_of(name));
    message_add(message, " ");
    message_add(message, problem);
}
