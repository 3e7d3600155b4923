#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#include "base/numeric.h"
#include "csv/datum.h"
#include "csv/excerpt.h"
#include "csv/field.h"
#include "csv/name_index.h"
#include "csv/table.h"
#include "dataset/graph_file.h"

/* The columns: first those of gsel_graph_number. */
enum { SELECTED = GSEL_GRAPH_NUMBERS, GROUP, FROM, TO, COLUMNS };
static const char *const column_names[COLUMNS] = {
    "probability", "weight", "lower", "upper", "score", "selected", "group", "from", "to"};

typedef struct listed_pair {
    long line;
    int group, from, to; /* the group is -1 if the row names none */
    bool is_edge;
    double numbers[GSEL_GRAPH_NUMBERS];
} listed_pair;

/* The names of vertices or of groups, and at the same positions their folded forms. */
typedef struct name_set {
    gsel_name_index written, folded;
} name_set;

typedef struct reader {
    gsel_csv csv;
    int positions[COLUMNS]; /* -1 if absent */
    name_set vertices, groups;
    listed_pair *pairs;
    size_t count, capacity;
    bool has_numbers[GSEL_GRAPH_NUMBERS];
} reader;

static int position_of(const gsel_csv *csv, const char *name)
{
    int position = csv->columns - 1;
    while (position >= 0 && strcasecmp(csv->names[position], name) != 0)
        position--;
    return position;
}

static gsel_status find_columns(reader *in, gsel_error *err)
{
    for (int column = 0; column < COLUMNS; column++)
        in->positions[column] = position_of(&in->csv, column_names[column]);
    if (in->positions[GSEL_GRAPH_WEIGHT] < 0)
        in->positions[GSEL_GRAPH_WEIGHT] = position_of(&in->csv, "estimate");
    if (in->positions[FROM] < 0 || in->positions[TO] < 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the header on line %ld has no column '%s'; a graph file has the columns "
                         "group,from,to and one edge in each row",
                         in->csv.header_line, column_names[in->positions[FROM] < 0 ? FROM : TO]);
    return GSEL_OK;
}

static const char *field(const reader *in, int column)
{
    return in->positions[column] < 0 ? "" : in->csv.row.fields[in->positions[column]];
}

static name_set name_set_new(int capacity, gsel_arena *arena)
{
    return (name_set){gsel_name_index_new(capacity, arena), gsel_name_index_new(capacity, arena)};
}

/* A UTF-8 name in lower case and without spaces; NULL if memory ran out. */
static const char *fold(const char *name, gsel_arena *arena)
{
    enum { NO_BREAK_SPACE = 0xA0 };
    size_t size = strlen(name) + 1, kept = 0;
    wchar_t *letters = GSEL_NEW(arena, wchar_t, size);
    if (!letters)
        return NULL;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    bool decoded = mbstowcs(letters, name, size) < size;
    for (const wchar_t *letter = letters; *letter; letter++)
        if (!iswspace(*letter) && *letter != NO_BREAK_SPACE)
            letters[kept++] = (wchar_t)towlower(*letter);
    letters[kept] = 0;
    const char *folded = decoded ? gsel_arena_printf(arena, "%ls", letters) : name;
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return folded;
}

/* `position` is -1 for an empty field. */
static gsel_status take_name(reader *in, int column, int *position, gsel_error *err)
{
    name_set *set = column == GROUP ? &in->groups : &in->vertices;
    gsel_name_index *index = &set->written;
    const char *kind = column == GROUP ? "groups" : "vertices";
    const char *name = gsel_csv_unguard(field(in, column));
    *position = gsel_name_index_find(index, name);
    if (!*name || *position >= 0)
        return GSEL_OK;
    if (!gsel_is_utf8(name))
        return gsel_fail(err, GSEL_BAD_INPUT, "%s is not in UTF-8; " GSEL_ENCODING_REMEDY,
                         GSEL_QUOTED(name));
    *position = gsel_name_index_add(index, name);
    const char *folded = fold(name, index->arena);
    int first = folded ? gsel_name_index_add(&set->folded, folded) : -1;
    if (gsel_arena_check(index->arena, err) != GSEL_OK)
        return err->code;
    if (*position < 0)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s passes the limit of %d %s", GSEL_QUOTED(name),
                         index->capacity, kind);
    if (first != *position)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "the %s %s and %s differ only in case or spacing; spell them alike, or "
                         "rename one",
                         kind, GSEL_QUOTED(index->names[first]), GSEL_QUOTED(name));
    return GSEL_OK;
}

/* `number` is NaN for a missing value. */
static gsel_status take_number(const reader *in, int column, double *number, gsel_error *err)
{
    gsel_datum cell = gsel_datum_parse(field(in, column));
    double x = *number = cell.number;
    const char *wanted = NULL;
    if (column == SELECTED && in->positions[SELECTED] >= 0 && x != 0 && x != 1)
        wanted = "0 or 1";
    else if (cell.type == GSEL_DATUM_TEXT)
        wanted = "a number";
    else if (column == GSEL_GRAPH_PROBABILITY && (x < 0 || x > 1))
        wanted = "from 0 to 1";
    if (wanted)
        return gsel_fail(err, GSEL_BAD_INPUT, "%s must be %s, not %s", column_names[column], wanted,
                         GSEL_QUOTED(field(in, column)));
    return GSEL_OK;
}

static gsel_status take_numbers(reader *in, listed_pair *pair, gsel_error *err)
{
    double selected, *numbers = pair->numbers;
    if (take_number(in, SELECTED, &selected, err) != GSEL_OK)
        return err->code;
    for (int column = 0; column < GSEL_GRAPH_NUMBERS; column++) {
        if (take_number(in, column, &numbers[column], err) != GSEL_OK)
            return err->code;
        in->has_numbers[column] |= !isnan(numbers[column]);
    }
    double probability = numbers[GSEL_GRAPH_PROBABILITY];
    if (!isnan(selected))
        pair->is_edge = selected == 1;
    else if (!isnan(probability))
        pair->is_edge = probability > 0.5;
    else if (!isnan(numbers[GSEL_GRAPH_WEIGHT]))
        pair->is_edge = numbers[GSEL_GRAPH_WEIGHT] != 0;
    else
        pair->is_edge = isnan(numbers[GSEL_GRAPH_SCORE]);
    return GSEL_OK;
}

static gsel_status keep(reader *in, const listed_pair *pair, gsel_error *err)
{
    if (in->count == GSEL_MAX_ROWS)
        return gsel_fail(err, GSEL_BAD_INPUT, "the limit is %d rows", GSEL_MAX_ROWS);
    if (in->count == in->capacity) {
        in->capacity = GSEL_MAX(2 * in->count, 64);
        listed_pair *grown = realloc(in->pairs, in->capacity * sizeof *grown);
        if (!grown)
            return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
        in->pairs = grown;
    }
    in->pairs[in->count++] = *pair;
    return GSEL_OK;
}

static gsel_status take_row(reader *in, gsel_error *err)
{
    listed_pair pair = {.line = in->csv.row.line};
    if (take_name(in, GROUP, &pair.group, err) || take_name(in, FROM, &pair.from, err) ||
        take_name(in, TO, &pair.to, err))
        return err->code;
    if (pair.from < 0 || pair.to < 0)
        return GSEL_OK;
    if (pair.from == pair.to)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s is joined to itself; to name a vertex, leave `to` empty",
                         GSEL_QUOTED(field(in, FROM)));
    return take_numbers(in, &pair, err) ? err->code : keep(in, &pair, err);
}

/* Whether the row's first name says so, and any others are counts. A group or vertex that an
 * earlier row has named is a real one. */
static bool looks_like_totals(const reader *in)
{
    int first = COLUMNS;
    for (int column = GROUP; column < COLUMNS; column++)
        if (in->positions[column] >= 0 &&
            (first == COLUMNS || in->positions[column] < in->positions[first]))
            first = column;
    for (int column = GROUP; column < COLUMNS; column++) {
        const char *name = field(in, column);
        const name_set *set = column == GROUP ? &in->groups : &in->vertices;
        bool suits = column == first ? gsel_datum_says_total(name)
                                     : gsel_datum_parse(name).type != GSEL_DATUM_TEXT;
        if (!suits || gsel_name_index_find(&set->written, name) >= 0)
            return false;
    }
    return true;
}

static gsel_status take_rows(reader *in, gsel_error *err)
{
    const gsel_records *row = &in->csv.row;
    long totals_line = 0;
    while (gsel_csv_next(&in->csv, err) == GSEL_OK) {
        if (row->count == 0 && totals_line)
            return gsel_fail(err, GSEL_BAD_INPUT,
                             "the last row, on line %ld, looks like totals; delete it, or move it "
                             "up if it belongs to the graph",
                             totals_line);
        if (row->count == 0)
            return GSEL_OK;
        totals_line = looks_like_totals(in) ? row->line : 0;
        if (take_row(in, err) != GSEL_OK)
            return gsel_fail_at(err, "line %ld", row->line);
    }
    return err->code;
}

/* A pair may be listed again, as in both directions, if the rows agree. */
static gsel_status place(const listed_pair *pair, gsel_graph_table *file, uint8_t *listed,
                         gsel_error *err)
{
    gsel_graph *graph = &file->graph;
    if (pair->group < 0 && *graph->group_names[0])
        return gsel_fail(err, GSEL_BAD_INPUT, "line %ld has an edge but no group", pair->line);
    size_t slot =
        gsel_graph_edge(graph, GSEL_MAX(pair->group, 0), pair->from, pair->to) - graph->edges;
    bool differs = graph->edges[slot] != pair->is_edge;
    graph->edges[slot] = pair->is_edge;
    file->lists_absent_pairs |= !pair->is_edge;
    for (int column = 0; column < GSEL_GRAPH_NUMBERS; column++) {
        double *numbers = file->numbers[column], number = pair->numbers[column];
        if (!numbers)
            continue;
        if (isnan(number))
            return gsel_fail(err, GSEL_BAD_INPUT, "line %ld has no %s, and other lines have one",
                             pair->line, column_names[column]);
        differs |= numbers[slot] != number;
        numbers[slot] = number;
    }
    if (listed[slot] && differs)
        return gsel_fail(err, GSEL_BAD_INPUT, "line %ld lists %s and %s again, with other values",
                         pair->line, GSEL_QUOTED(graph->names[pair->from]),
                         GSEL_QUOTED(graph->names[pair->to]));
    listed[slot] = true;
    return GSEL_OK;
}

double *gsel_graph_numbers_new(gsel_graph_number column, size_t slots, gsel_arena *arena)
{
    double *numbers = GSEL_NEW(arena, double, slots);
    for (size_t slot = 0; numbers && column == GSEL_GRAPH_SCORE && slot < slots; slot++)
        numbers[slot] = -INFINITY;
    return numbers;
}

static gsel_status build(reader *in, gsel_graph_table *file, gsel_arena *arena, gsel_error *err)
{
    gsel_name_index *vertices = &in->vertices.written, *groups = &in->groups.written;
    if (groups->count == 0)
        groups->names[groups->count++] = "";
    file->graph = gsel_graph_new(vertices->count, groups->count, arena);
    file->graph.names = vertices->names;
    file->graph.group_names = groups->names;
    size_t slots = file->graph.q * gsel_pairs(file->graph.p);
    for (int column = 0; column < GSEL_GRAPH_NUMBERS; column++)
        if (in->has_numbers[column])
            file->numbers[column] = gsel_graph_numbers_new(column, slots, arena);
    uint8_t *listed = GSEL_NEW(arena, uint8_t, slots);
    gsel_status status = gsel_arena_check(arena, err);
    for (size_t i = 0; i < in->count && status == GSEL_OK; i++)
        status = place(&in->pairs[i], file, listed, err);
    file->only_ranks = in->has_numbers[GSEL_GRAPH_SCORE] && in->positions[SELECTED] < 0 &&
                       !in->has_numbers[GSEL_GRAPH_PROBABILITY] &&
                       !in->has_numbers[GSEL_GRAPH_WEIGHT];
    if (status == GSEL_OK && file->only_ranks)
        file->lists_absent_pairs = !memchr(listed, false, slots);
    return status;
}

gsel_status gsel_graph_file_read(const char *path, const char *encoding, gsel_graph_table *file,
                                 gsel_arena *arena, gsel_error *err)
{
    *file = (gsel_graph_table){.path = gsel_input_name(path)};
    gsel_csv_options form = {.encoding = encoding, .header_rows = 1};
    reader in = {.vertices = name_set_new(GSEL_MAX_VARIABLES, arena),
                 .groups = name_set_new(GSEL_MAX_GROUPS, arena)};
    gsel_status status = GSEL_OK;
    if (gsel_arena_check(arena, err) || gsel_csv_open(&in.csv, path, form, err) ||
        find_columns(&in, err) || take_rows(&in, err) || build(&in, file, arena, err))
        status = gsel_fail_at(err, "%s", file->path);
    free(in.pairs);
    gsel_csv_close(&in.csv);
    return status;
}

gsel_status gsel_graph_file_check_selects(const gsel_graph_table *file, gsel_error *err)
{
    if (!file->only_ranks)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "%s: a `score` ranks pairs, but does not say which are edges; add a column "
                     "`selected`, or list the edges without scores",
                     file->path);
}
