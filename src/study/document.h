/* A YAML file as a tree whose nodes know their lines, and the list of mistakes found in it. */
#ifndef GSEL_STUDY_DOCUMENT_H
#define GSEL_STUDY_DOCUMENT_H

#include "base/arena.h"

typedef enum gsel_node_kind { GSEL_NODE_TEXT, GSEL_NODE_LIST, GSEL_NODE_MAP } gsel_node_kind;

typedef struct gsel_node {
    gsel_node_kind kind;
    int line;         /* within a map, that of its key */
    const char *key;  /* within a map */
    const char *text; /* "" unless it is text */
    int count;
    const struct gsel_node *first, *next; /* its own items; its parent's next one */
    struct gsel_node *last;               /* of those that gsel_node_add added */
} gsel_node;

/* The caller sets the first three and zeroes the rest. */
typedef struct gsel_document {
    const char *path;
    gsel_arena *arena;
    gsel_error *err; /* starts zeroed */
    const gsel_node *root;
} gsel_document;

/* Fails only if there is no tree to look at. */
gsel_status gsel_document_read(gsel_document *document);

/* The same from text; the path only names it in messages. */
gsel_status gsel_document_parse(gsel_document *document, const char *text);

/* Adds "PATH:LINE: message" to the error, or without a line the message alone. */
void gsel_document_blame(gsel_document *document, int line, const char *format, ...) GSEL_PRINTF(3);

/* Whether the node is a map. Blames it if not, showing `example`, and blames any repeated key. */
bool gsel_document_map(gsel_document *document, const gsel_node *node, const char *what,
                       const char *example);

/* Text, or a list of texts joined by commas. Anything else is blamed, and gives NULL. */
const char *gsel_document_value(gsel_document *document, const gsel_node *node, const char *what);

/* For a tree that no file holds. These give NULL once memory has run out, and then accept it. */
gsel_node *gsel_node_new(gsel_node_kind kind, gsel_arena *arena);
gsel_node *gsel_node_text(const char *text, gsel_arena *arena);

/* Adds a copy of `item` to a map under `key`, or with a NULL key to a list, and returns the copy.
 */
gsel_node *gsel_node_add(gsel_node *parent, const char *key, const gsel_node *item,
                         gsel_arena *arena);

/* NULL if the key is absent or `map` is NULL. */
const gsel_node *gsel_node_find(const gsel_node *map, const char *key);

#endif
