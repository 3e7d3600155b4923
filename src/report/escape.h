/* Users' text, made to stay text in each language that we write. */
#ifndef GSEL_REPORT_ESCAPE_H
#define GSEL_REPORT_ESCAPE_H

#include "base/arena.h"

typedef enum gsel_markup {
    GSEL_MARKUP_TERMINAL, /* one line, with no control characters */
    GSEL_MARKUP_MARKDOWN,
    GSEL_MARKUP_LATEX,
    GSEL_MARKUP_XML,
    GSEL_MARKUP_DOT, /* a label, between double quotes */
} gsel_markup;

/* `text` itself if it is already safe, or else a copy in the arena; "" if that fails. */
const char *gsel_escape(gsel_markup markup, const char *text, gsel_arena *arena);

#endif
