#include "study/document.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <yaml.h>

enum { MAX_FILE_BYTES = 16 << 20, MAX_DEPTH = 8, MAX_KEYS = 1000, MAX_ANCHORS = 1000 };

typedef struct parser {
    gsel_document *document;
    yaml_parser_t yaml;
    yaml_event_t event;
    struct {
        const char *name;
        const gsel_node *node;
    } anchors[MAX_ANCHORS];
    int anchor_count;
} parser;

void gsel_document_blame(gsel_document *document, int line, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (line > 0)
        gsel_fail_also(document->err, GSEL_BAD_INPUT, "%s:%d: %s", document->path, line, message);
    else
        gsel_fail_also(document->err, GSEL_BAD_INPUT, "%s", message);
}

static int event_line(const parser *in)
{
    return (int)in->event.start_mark.line + 1;
}

static bool advance(parser *in)
{
    yaml_event_delete(&in->event);
    const yaml_parser_t *yaml = &in->yaml;
    if (yaml_parser_parse(&in->yaml, &in->event))
        return true;
    if (yaml->error == YAML_READER_ERROR)
        gsel_fail(in->document->err, GSEL_BAD_INPUT, "%s: %s at byte %zu; save it as UTF-8 text",
                  in->document->path, yaml->problem, yaml->problem_offset);
    else
        gsel_document_blame(
            in->document, (int)yaml->problem_mark.line + 1,
            "not valid YAML: %s%s; indent with spaces, not tabs, write `key: value`, and close "
            "every bracket and quote",
            yaml->problem ? yaml->problem : "out of memory",
            yaml->context ? gsel_arena_printf(in->document->arena, " %s from line %zu",
                                              yaml->context, yaml->context_mark.line + 1)
                          : "");
    return false;
}

static gsel_node *refuse(parser *in, const char *problem)
{
    gsel_document_blame(in->document, event_line(in), "%s", problem);
    return NULL;
}

static gsel_node *read_node(parser *in, int depth);

static gsel_node *read_entry(parser *in, int depth)
{
    if (in->event.type != YAML_SCALAR_EVENT)
        return refuse(in, "a key must be plain text");
    const gsel_node *key = read_node(in, depth);
    gsel_node *value = key && advance(in) ? read_node(in, depth) : NULL;
    if (value) {
        value->key = key->text;
        value->line = key->line;
    }
    return value;
}

/* YAML's `<<`: appends at `link` the keys that `map` lacks, from a map or a list of maps. */
static gsel_node *merge_keys(parser *in, gsel_node *map, const gsel_node **link,
                             const gsel_node *merged)
{
    bool is_list = merged->kind == GSEL_NODE_LIST;
    for (const gsel_node *from = is_list ? merged->first : merged; from; from = from->next) {
        if (from->kind != GSEL_NODE_MAP) {
            gsel_document_blame(in->document, merged->line,
                                "`<<` takes an alias of keys and values, such as `<<: *common`");
            return NULL;
        }
        for (const gsel_node *item = from->first; item; item = item->next) {
            if (gsel_node_find(map, item->key))
                continue;
            if (map->count++ == MAX_KEYS)
                return refuse(in, "there are more keys here than any study has");
            gsel_node *copy = GSEL_NEW(in->document->arena, gsel_node, 1);
            if (!copy)
                return NULL;
            *copy = *item;
            copy->next = NULL;
            *link = copy;
            link = &copy->next;
        }
    }
    return map;
}

static gsel_node *read_items(parser *in, gsel_node *node, int depth)
{
    if (depth == MAX_DEPTH)
        return refuse(in, "this is nested more deeply than any study needs");
    const gsel_node *merged = NULL;
    for (const gsel_node **link = &node->first; advance(in);) {
        if (in->event.type == YAML_SEQUENCE_END_EVENT || in->event.type == YAML_MAPPING_END_EVENT)
            return merged ? merge_keys(in, node, link, merged) : node;
        bool is_map = node->kind == GSEL_NODE_MAP;
        if (is_map && node->count == MAX_KEYS)
            return refuse(in, "there are more keys here than any study has");
        gsel_node *item = is_map ? read_entry(in, depth + 1) : read_node(in, depth + 1);
        if (!item)
            break;
        if (is_map && strcmp(item->key, "<<") == 0) {
            if (merged)
                return refuse(in, "`<<` is here twice; list both, as in `<<: [*one, *other]`");
            merged = item;
            continue;
        }
        node->count++;
        *link = item;
        link = &item->next;
    }
    return NULL;
}

static gsel_node *copy_anchored(parser *in, gsel_node *node)
{
    for (int i = in->anchor_count - 1; i >= 0; i--) {
        if (strcmp(in->anchors[i].name, (const char *)in->event.data.alias.anchor) == 0) {
            const gsel_node *named = in->anchors[i].node;
            *node = (gsel_node){named->kind, node->line, .text = named->text, named->count,
                                named->first};
            return node;
        }
    }
    return refuse(in, "this alias has no anchor before it; put text that starts with * in quotes");
}

/* The node that starts at the current event; NULL on failure. */
static gsel_node *read_node(parser *in, int depth)
{
    gsel_arena *arena = in->document->arena;
    const yaml_event_t *event = &in->event;
    gsel_node *node = GSEL_NEW(arena, gsel_node, 1);
    if (!node)
        return NULL;
    *node = (gsel_node){.line = event_line(in), .text = ""};
    if (event->type == YAML_ALIAS_EVENT)
        return copy_anchored(in, node);

    const yaml_char_t *anchor;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        node->text = gsel_arena_printf(arena, "%s", (const char *)event->data.scalar.value);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = event->data.sequence_start.anchor;
        node->kind = GSEL_NODE_LIST;
    } else {
        anchor = event->data.mapping_start.anchor;
        node->kind = GSEL_NODE_MAP;
    }
    const char *name = anchor ? gsel_arena_printf(arena, "%s", (const char *)anchor) : NULL;
    if (arena->failed || (node->kind != GSEL_NODE_TEXT && !read_items(in, node, depth)))
        return NULL;
    if (name && in->anchor_count == MAX_ANCHORS)
        return refuse(in, "there are more anchors than any study needs");
    if (name) {
        in->anchors[in->anchor_count].name = name;
        in->anchors[in->anchor_count++].node = node;
    }
    return node;
}

static const gsel_node *read_only_document(parser *in)
{
    const gsel_node *root = NULL;
    while (advance(in)) {
        if (in->event.type == YAML_STREAM_END_EVENT)
            return root ? root
                        : refuse(in, "the file is empty; a study needs `data` and `methods`");
        if (in->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const gsel_node *node = advance(in) ? read_node(in, 0) : NULL;
        if (!node)
            break;
        if (!root)
            root = node;
        else if (node->kind != GSEL_NODE_TEXT || *node->text)
            return refuse(in, "a second document ends here; keep one study in a file");
    }
    return NULL;
}

/* Reads `file`, or if that is NULL `text`. */
static gsel_status read_root(gsel_document *document, FILE *file, const char *text)
{
    parser *in = GSEL_NEW(document->arena, parser, 1);
    if (in && yaml_parser_initialize(&in->yaml)) {
        in->document = document;
        if (file)
            yaml_parser_set_input_file(&in->yaml, file);
        else
            yaml_parser_set_input_string(&in->yaml, (const yaml_char_t *)text, strlen(text));
        document->root = read_only_document(in);
        yaml_event_delete(&in->event);
        yaml_parser_delete(&in->yaml);
    }
    if (document->root || document->err->code != GSEL_OK)
        return document->err->code;
    return gsel_fail(document->err, GSEL_NO_MEMORY, "out of memory");
}

gsel_status gsel_document_read(gsel_document *document)
{
    struct stat about;
    const char *problem = NULL;
    FILE *file = fopen(document->path, "rb");
    if (!file || fstat(fileno(file), &about) != 0)
        problem = strerror(errno);
    else if (S_ISDIR(about.st_mode))
        problem = "a folder, not a study file";
    else if (about.st_size > MAX_FILE_BYTES)
        problem = "too large for a study file, which may have up to 16 MB";

    gsel_status status =
        problem ? gsel_fail(document->err, GSEL_BAD_INPUT, "%s: %s", document->path, problem)
                : read_root(document, file, "");
    if (file)
        fclose(file);
    return status;
}

gsel_status gsel_document_parse(gsel_document *document, const char *text)
{
    return read_root(document, NULL, text);
}

gsel_node *gsel_node_new(gsel_node_kind kind, gsel_arena *arena)
{
    gsel_node *node = GSEL_NEW(arena, gsel_node, 1);
    if (node)
        *node = (gsel_node){kind, .text = ""};
    return node;
}

gsel_node *gsel_node_text(const char *text, gsel_arena *arena)
{
    gsel_node *node = text ? gsel_node_new(GSEL_NODE_TEXT, arena) : NULL;
    if (node)
        node->text = text;
    return node;
}

gsel_node *gsel_node_add(gsel_node *parent, const char *key, const gsel_node *item,
                         gsel_arena *arena)
{
    gsel_node *copy = parent && item && !arena->failed ? GSEL_NEW(arena, gsel_node, 1) : NULL;
    if (!copy)
        return NULL;
    *copy = *item;
    copy->key = key;
    copy->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = copy;
    parent->count++;
    return parent->last = copy;
}

const gsel_node *gsel_node_find(const gsel_node *map, const char *key)
{
    const gsel_node *item = map && map->kind == GSEL_NODE_MAP ? map->first : NULL;
    while (item && strcmp(item->key, key) != 0)
        item = item->next;
    return item;
}

bool gsel_document_map(gsel_document *document, const gsel_node *node, const char *what,
                       const char *example)
{
    if (node->kind != GSEL_NODE_MAP) {
        gsel_document_blame(document, node->line, "%s must hold keys and values, such as `%s`",
                            what, example);
        return false;
    }
    for (const gsel_node *item = node->first; item; item = item->next) {
        const gsel_node *first = gsel_node_find(node, item->key);
        if (first != item)
            gsel_document_blame(document, item->line, "'%s' is also on line %d; keep one of them",
                                item->key, first->line);
    }
    return true;
}

const char *gsel_document_value(gsel_document *document, const gsel_node *node, const char *what)
{
    if (node->kind == GSEL_NODE_TEXT)
        return node->text;
    size_t size = 1;
    bool flat = node->kind == GSEL_NODE_LIST;
    for (const gsel_node *item = node->first; item; item = item->next) {
        flat = flat && item->kind == GSEL_NODE_TEXT;
        size += strlen(item->text) + 1;
    }
    if (!flat || size > MAX_FILE_BYTES) {
        gsel_document_blame(document, node->line, "%s takes a value or a plain list of values",
                            what);
        return NULL;
    }
    char *joined = GSEL_NEW(document->arena, char, size), *end = joined;
    for (const gsel_node *item = node->first; joined && item; item = item->next)
        end = stpcpy(stpcpy(end, item == node->first ? "" : ","), item->text);
    return joined;
}
