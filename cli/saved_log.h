/* Reads a saved log line by line, text and JSON alike, and writes it with names and lines. */
#ifndef CUDACHECK_CLI_SAVED_LOG_H
#define CUDACHECK_CLI_SAVED_LOG_H

#include "report/binaries.h"
#include "report/render.h"

typedef struct {
    FILE *in;
    const char *name; /* for complaints */
    Binaries *binaries;
    Renderer renderer;
    bool as_json;
} SavedLog;

/* Complains of each damaged record and goes on. Returns the command's exit status. */
int saved_log_symbolize(const SavedLog *log);

#endif
