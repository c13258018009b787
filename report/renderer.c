#include "report/renderer.h"

#include "report/text.h"

void set_style(const Renderer *renderer, const char *style) {
    if (renderer->color)
        fprintf(renderer->out, "\033[%sm", style);
}

void write_styled(const Renderer *renderer, const char *style, const char *text) {
    set_style(renderer, style);
    text_write(renderer->out, text);
    set_style(renderer, STYLE_PLAIN);
}
