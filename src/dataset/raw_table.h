/* A data file between being read and becoming a data set, and the steps on the way, which
 * data_file.c takes in order. */
#ifndef GSEL_DATASET_RAW_TABLE_H
#define GSEL_DATASET_RAW_TABLE_H

#include <stdio.h>

#include "base/bytes.h"
#include "csv/excerpt.h"
#include "csv/name_index.h"
#include "csv/table.h"
#include "dataset/column.h"
#include "dataset/options.h"
#include "dataset/problems.h"

enum { GSEL_ROW_LEFT_OUT = UINT16_MAX };

/* A doubtful column is judged beside this many variables, so that wide files stay quick. */
enum { GSEL_MOST_COMPARED = 50 };

typedef struct gsel_row {
    uint32_t line;
    uint16_t group; /* its label, and once the groups are settled its group or GSEL_ROW_LEFT_OUT */
    uint16_t blanks_before; /* rows passed over just above it, which may be rows of no ticks */
} gsel_row;

/* A column of --group. */
typedef struct gsel_raw_factor {
    const gsel_raw_column *column;
    gsel_name_index levels; /* in the order of their first rows */
    long first_lines[GSEL_MAX_LABELS];
    uint16_t level_of[GSEL_MAX_LABELS]; /* each label's */
} gsel_raw_factor;

typedef struct gsel_raw_table {
    const gsel_data_options *options;
    gsel_csv csv;
    gsel_raw_column *columns; /* all of the file's */
    gsel_raw_column **used;   /* the variables, then the covariates */
    int used_count;
    gsel_raw_column *weights; /* NULL if there is none */
    gsel_raw_column *subject; /* NULL if there is none */
    gsel_bytes subject_names; /* each row's, with its final zero */
    gsel_raw_factor factors[GSEL_MAX_FACTORS];
    int factor_count;
    gsel_shape shape;

    gsel_row *rows;
    size_t row_count, row_capacity;
    size_t blank_rows, unlabelled_rows, unlisted_rows; /* passed over while reading */
    long first_unlabelled_line;
    int lengthening_rows; /* ragged ones, each a field longer than the last, as in a triangle */
    size_t recent_blanks; /* as blanks_before, since the last row */
    size_t unticked_rows, incomplete_rows;

    gsel_name_index labels; /* each joins a level of every factor */
    char *joined_label;
    bool has_rows[GSEL_MAX_LABELS];
    size_t label_sizes[GSEL_MAX_LABELS];
    const char *group_names[GSEL_MAX_LABELS];
    size_t group_sizes[GSEL_MAX_LABELS];
    int group_labels[GSEL_MAX_LABELS]; /* the first of each group */

    gsel_problems problems;
    size_t codes_found;
    const char *midpoints; /* lines for the description; NULL if none */
    gsel_arena arena;
} gsel_raw_table;

/* Gives each column its role, from the header and the options. */
gsel_status gsel_raw_choose(gsel_raw_table *raw, gsel_error *err);

gsel_status gsel_raw_read(gsel_raw_table *raw, gsel_error *err);

/* For a file of SPSS, Stata or SAS. The first gives the columns their value labels before the rows
 * are read, and the second puts those in place of the codes afterwards. */
void gsel_raw_attach_labels(gsel_raw_table *raw);
gsel_status gsel_raw_apply_labels(gsel_raw_table *raw, gsel_error *err);

/* Makes missing the cells of the current row whose labels are named in --missing. */
void gsel_raw_clear_missing_labels(gsel_raw_table *raw);

/* The code's value label, or else the code. */
const char *gsel_column_label(const gsel_raw_column *column, const char *code);

/* Orders labels of no known meaning by their codes, if they are a pair or are said to be a scale.
 */
void gsel_raw_order_by_codes(gsel_raw_table *raw, gsel_raw_column *column);

/* Refuses a matrix of correlations or covariances. */
gsel_status gsel_raw_check_matrix(gsel_raw_table *raw, gsel_error *err);

/* Turns columns of one label and blanks into 1 and 0. */
gsel_status gsel_raw_read_ticks(gsel_raw_table *raw, gsel_error *err);

/* Gives each column of words its order, if that is known. */
void gsel_raw_order_words(gsel_raw_table *raw);

/* The position of a word in an order, or -1. */
int gsel_order_rank(const gsel_words *order, const char *text);

/* Decides the types of the columns and the kind of the data, and adds every doubtful column to the
 * problems. */
void gsel_raw_choose_types(gsel_raw_table *raw);

/* That, for a column with words and several values. False if it is among the problems. */
bool gsel_raw_type_words(gsel_raw_table *raw, gsel_raw_column *column);

/* Adds to the problems a third value in a binary item. */
void gsel_raw_check_slips(gsel_raw_table *raw);

/* Adds to the problems constant and unnamed columns, and copies. */
void gsel_raw_check_columns(gsel_raw_table *raw);

/* Adds to the problems weights that are missing, negative or no numbers. */
void gsel_raw_check_weights(gsel_raw_table *raw);

/* Whether the text is a value of some variable that has two. */
bool gsel_raw_has_in_pair(const gsel_raw_table *raw, const char *text);

/* Adds the column to the problems if it seems to hold codes for missing values, such as 99.
 * Returns their number. */
int gsel_raw_check_codes(gsel_raw_table *raw, gsel_raw_column *column);

/* Adds one such code, found beside real values from `low` to `high`. */
void gsel_raw_report_code(gsel_raw_table *raw, gsel_raw_column *column, const gsel_sighting *code,
                          double low, double high);

bool gsel_is_usual_code(double value);

/* Whether a variable is mostly on three or more consecutive whole numbers, and has few others. */
bool gsel_column_is_short_scale(gsel_raw_column *column);

/* These add to the problems: marks that may set off thousands; values just outside a short scale;
 * rows far from all others; and scores beside their items, or columns with a constant sum. */
void gsel_raw_check_marks(gsel_raw_table *raw);
void gsel_raw_check_scales(gsel_raw_table *raw);
void gsel_raw_check_rows(gsel_raw_table *raw);
gsel_status gsel_raw_check_sums(gsel_raw_table *raw, gsel_error *err);

/* The label of the current row, or -1 if the row is passed over. */
gsel_status gsel_raw_find_label(gsel_raw_table *raw, int *label, gsel_error *err);

/* Adds doubtful group labels to the problems. */
void gsel_raw_check_labels(gsel_raw_table *raw);

/* Decides which rows are used, and in which groups. */
gsel_status gsel_raw_group(gsel_raw_table *raw, gsel_error *err);

/* Turns words into numbers, and the values of binary data into 0 and 1. Adds to the problems the
 * pairs whose order is not known. */
void gsel_raw_code(gsel_raw_table *raw);

/* Whether a label has too few rows to be used, or to be a group of its own. */
bool gsel_raw_drops_label(const gsel_raw_table *raw, int label);
bool gsel_raw_pools_label(const gsel_raw_table *raw, int label);

/* Makes the data set, and releases the columns' rows. */
gsel_status gsel_raw_build(gsel_raw_table *raw, gsel_data *data, gsel_error *err);

void gsel_raw_describe(gsel_raw_table *raw, const gsel_data *data, FILE *out);

#endif
