#include "instrument/ptx/ptx.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 256 * 1024
};

typedef struct PtxChunk {
    struct PtxChunk *previous;
    size_t used, size;
    uint64_t words[];
} PtxChunk;

static _Noreturn void run_out_of_memory(void) {
    fputs("cudacheck: there is not enough memory to rewrite this PTX\n", stderr);
    _exit(EXIT_FAILURE);
}

static PtxChunk *new_chunk(size_t size, PtxChunk *previous) {
    PtxChunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk)
        run_out_of_memory();
    chunk->size = size;
    chunk->previous = previous;
    return chunk;
}

static void *take(PtxChunk *chunk, size_t size) {
    void *start = (char *)chunk->words + chunk->used;
    chunk->used += (size + 7) & ~(size_t)7;
    return start;
}

PtxModule *ptx_new_arena(void) {
    PtxChunk *chunk = new_chunk(CHUNK_SIZE, NULL);
    PtxModule *module = take(chunk, sizeof *module);
    module->chunk = chunk;
    return module;
}

void ptx_release(PtxModule *module) {
    for (PtxChunk *chunk = module ? module->chunk : NULL, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
}

void *ptx_allocate(PtxModule *module, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        run_out_of_memory();
    PtxChunk *chunk = module->chunk;
    if (total > CHUNK_SIZE / 8) {
        chunk->previous = new_chunk(total, chunk->previous);
        return chunk->previous->words;
    }
    if (total > chunk->size - chunk->used)
        chunk = module->chunk = new_chunk(CHUNK_SIZE, chunk);
    return take(chunk, total);
}

const char *ptx_format(PtxModule *module, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        run_out_of_memory();
    char *text = ptx_allocate(module, (size_t)length + 1, 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

FILE *ptx_open_text(char **text, size_t *size) {
    FILE *stream = open_memstream(text, size);
    if (!stream)
        run_out_of_memory();
    return stream;
}

void ptx_close_text(FILE *stream) {
    if (ferror(stream) || fclose(stream) != 0)
        run_out_of_memory();
}

void ptx_remove(PtxStatement *statement) {
    statement->previous->next = statement->next;
    statement->next->previous = statement->previous;
}

void ptx_move(PtxStatement *statement, PtxStatement *before) {
    ptx_remove(statement);
    statement->previous = before->previous;
    statement->next = before;
    statement->previous->next = before->previous = statement;
}
