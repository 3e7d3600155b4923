/* Text from a user's file, made fit for a message. */
#ifndef GSEL_CSV_EXCERPT_H
#define GSEL_CSV_EXCERPT_H

#include <stdbool.h>

typedef struct gsel_excerpt {
    char text[128];
} gsel_excerpt;

/* In quotes, cut short if long, and with '?' for what a terminal cannot show. */
gsel_excerpt gsel_excerpt_of(const char *text);

/* Valid until the end of the statement. */
#define GSEL_QUOTED(string) (gsel_excerpt_of(string).text)

bool gsel_is_utf8(const char *text);

#endif
