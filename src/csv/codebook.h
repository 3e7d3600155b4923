/* What a file of SPSS, Stata or SAS says about its columns, beside their values. */
#ifndef GSEL_CSV_CODEBOOK_H
#define GSEL_CSV_CODEBOOK_H

#include "csv/name_index.h"

enum { GSEL_MAX_COLUMNS = 100000 }; /* in a file of any format */

/* One code with its label, in a list that is being read. */
typedef struct gsel_value_label {
    const char *code, *label; /* the code is spelled as a cell that holds it is */
    double number;            /* the code; NaN if it is text */
    struct gsel_value_label *next;
} gsel_value_label;

/* Labels in the order of their codes. Several columns may share one set. */
typedef struct gsel_label_set {
    gsel_name_index codes;
    const char **labels;
} gsel_label_set;

typedef struct gsel_codebook_entry {
    const gsel_label_set *set; /* NULL if the column has no labels */
    bool is_ordinal;           /* by SPSS's level of measurement */
} gsel_codebook_entry;

typedef struct gsel_codebook {
    const char *program;          /* "SPSS", "Stata" or "SAS"; NULL for a text file */
    gsel_codebook_entry *columns; /* one for each; NULL for a text file */
    const char *catalog;          /* the file of SAS's labels, if one was read */
    const char *weight;           /* the column by which SPSS weights the cases, if any */
    size_t declared_missing;      /* cells that hold a code which the file calls missing */
} gsel_codebook;

/* A label that is blank, or that two codes share, cannot stand for its code and is left out. The
 * set lies in the arena; check it before use. */
gsel_label_set gsel_label_set_new(const gsel_value_label *list, gsel_arena *arena);

/* NULL if the code has no label. */
const char *gsel_label_of(const gsel_label_set *set, const char *code);

#endif
