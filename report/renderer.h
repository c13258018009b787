/* Where a text report goes, and how it looks. */
#ifndef CUDACHECK_REPORT_RENDERER_H
#define CUDACHECK_REPORT_RENDERER_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    const char *directory; /* source files inside it are named relative to it; may be NULL */
    const char *prefix;    /* starts each line of a stack; may be NULL */
    bool color;
} Renderer;

/* ECMA-48 graphic renditions. */
#define STYLE_PLAIN "0"
#define STYLE_BOLD "1"
#define STYLE_FAINT "2"
#define STYLE_CYAN "36"
#define STYLE_BOLD_RED "1;31"
#define STYLE_BOLD_GREEN "1;32"
#define STYLE_BOLD_MAGENTA "1;35"
#define STYLE_BOLD_CYAN "1;36"

void set_style(const Renderer *renderer, const char *style);
void write_styled(const Renderer *renderer, const char *style, const char *text);

#endif
