/* Puts the value labels of SPSS, Stata and SAS in place of their codes. Labels say what codes do
 * not: 1 may be "yes" beside 2 for "no", and 1, 2 and 3 may be regions. */
#include "dataset/polarity.h"
#include "dataset/raw_table.h"
#include "dataset/word_scale.h"

static gsel_words labels_in_order(const gsel_raw_column *column)
{
    return (gsel_words){column->codebook.set->labels, column->codebook.set->codes.count};
}

void gsel_raw_attach_labels(gsel_raw_table *raw)
{
    const gsel_codebook_entry *entries = raw->csv.row.source.codebook.columns;
    for (int i = 0; entries && i < raw->csv.columns; i++) {
        gsel_raw_column *column = &raw->columns[i];
        if (!entries[i].set || entries[i].set->codes.count == 0)
            continue;
        column->codebook = entries[i];
        if (column->role == GSEL_GROUP && column->categories.count == 0)
            column->categories = labels_in_order(column);
    }
}

const char *gsel_column_label(const gsel_raw_column *column, const char *code)
{
    const char *label = column->codebook.set ? gsel_label_of(column->codebook.set, code) : NULL;
    return label ? label : code;
}

void gsel_raw_clear_missing_labels(gsel_raw_table *raw)
{
    const gsel_words *missing = &raw->options->missing;
    for (int i = 0; missing->count > 0 && i < raw->used_count; i++) {
        const gsel_raw_column *column = raw->used[i];
        char **field = &raw->csv.row.fields[column->position - 1];
        if (column->codebook.set && gsel_words_have(missing, gsel_column_label(column, *field)))
            *field = "NA";
    }
}

/* A scale with labels at its ends alone, or with numbers for labels, is read by its codes. */
static bool is_read_by_labels(const gsel_raw_column *column)
{
    bool takes_numbers = gsel_column_is_declared(column, GSEL_TYPE_CONTINUOUS);
    if (takes_numbers && column->value_count > 2)
        return false;
    for (int i = 0; i < column->value_count; i++) {
        const char *code = column->values[i].text;
        const char *label = gsel_label_of(column->codebook.set, code);
        if (!label || gsel_datum_parse(label).type == GSEL_DATUM_NUMBER)
            return false;
    }
    return true;
}

/* Reads the column again, as labels. False if memory has run out. */
static bool relabel(gsel_raw_table *raw, gsel_raw_column *column)
{
    const char *texts[GSEL_MAX_SPELLINGS];
    for (int i = 0; i < column->spelling_count; i++) {
        const gsel_sighting *code = &column->spellings[i];
        texts[i] = code->cell.type == GSEL_DATUM_MISSING ? code->text
                                                         : gsel_column_label(column, code->text);
    }
    gsel_raw_column coded = gsel_column_take_cells(column);
    bool has_memory = true;
    for (size_t row = 0; row < coded.rows && has_memory; row++)
        has_memory = gsel_column_add(column, texts[coded.codes[row]], raw->rows[row].line,
                                     &raw->options->missing);
    gsel_column_free(&coded);
    gsel_column_list_values(column, &raw->arena);
    column->is_labelled = true;
    return has_memory;
}

gsel_status gsel_raw_apply_labels(gsel_raw_table *raw, gsel_error *err)
{
    for (int i = 0; i < raw->used_count; i++) {
        gsel_raw_column *column = raw->used[i];
        if (column->codebook.set && column->values && is_read_by_labels(column) &&
            !relabel(raw, column))
            return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    }
    return gsel_arena_check(&raw->arena, err);
}

/* Words that resemble a known scale but could not be ordered may hold a "don't know", so the
 * file's word that they are ordinal is not enough. */
static bool follows_codes(const gsel_raw_table *raw, const gsel_raw_column *column,
                          const gsel_words *labels)
{
    bool are_answers = column->values[0].cell.type == GSEL_DATUM_ANSWER &&
                       column->values[1].cell.type == GSEL_DATUM_ANSWER;
    if (column->value_count == 2)
        return !are_answers && gsel_pair_polarity(labels->items[0], labels->items[1]) == 0;
    bool all_are_numbers = raw->options->kind_is_given && raw->options->kind == GSEL_CONTINUOUS &&
                           column->role == GSEL_VARIABLE;
    return all_are_numbers || gsel_column_is_declared(column, GSEL_TYPE_ORDINAL) ||
           (column->codebook.is_ordinal && labels->count <= GSEL_MAX_LEVELS &&
            !gsel_word_scale_is_likely(labels->items, labels->count));
}

void gsel_raw_order_by_codes(gsel_raw_table *raw, gsel_raw_column *column)
{
    gsel_words all = labels_in_order(column);
    gsel_words seen = {GSEL_NEW(&raw->arena, const char *, all.count), 0};
    for (int i = 0; seen.items && i < all.count; i++)
        for (int k = 0; k < column->value_count; k++)
            if (strcmp(all.items[i], column->values[k].text) == 0)
                seen.items[seen.count++] = all.items[i];
    if (seen.count == column->value_count && follows_codes(raw, column, &seen))
        column->order = seen;
}
