#include <math.h>
#include <strings.h>

#include "io/sheet.h"

/* The larger number, yes or true, or the later word in the alphabet, unless --ones says. */
static bool outranks(const gsel_sheet *sheet, const gsel_sighting *a, const gsel_sighting *b)
{
    const gsel_words *ones = &sheet->options->ones;
    if (gsel_words_have(ones, a->text) != gsel_words_have(ones, b->text))
        return gsel_words_have(ones, a->text);
    if (isnan(a->cell.number) || isnan(b->cell.number))
        return strcasecmp(a->text, b->text) > 0;
    return a->cell.number > b->cell.number;
}

/* A constant 1 is the lower value among items coded 1 and 2, so the other columns decide. */
static bool constant_is_one(const gsel_sheet *sheet, const gsel_sighting *value)
{
    int lead = 0;
    for (int i = 0; i < sheet->shape.p; i++) {
        const char *const *coding = sheet->used[i]->coding;
        if (coding[0] && coding[1])
            lead += gsel_cell_same(coding[1], value->text) - gsel_cell_same(coding[0], value->text);
    }
    return lead != 0 ? lead > 0 : value->cell.number > 0;
}

/* `one` is NULL if no value is 1. */
static void recode(gsel_column *column, const gsel_sighting *one)
{
    for (int i = 0; i < column->spelling_count; i++) {
        gsel_sighting *spelling = &column->spellings[i];
        if (spelling->cell.type != GSEL_CELL_MISSING)
            spelling->cell.number = one && (spelling->cell.number == one->cell.number ||
                                            strcasecmp(spelling->text, one->text) == 0);
    }
}

void gsel_sheet_code(gsel_sheet *sheet)
{
    gsel_sighting values[GSEL_MAX_SPELLINGS];
    int binary_count = sheet->shape.kind == GSEL_BINARY ? sheet->shape.p : 0;
    for (int i = 0; i < sheet->used_count; i++) {
        gsel_column *column = sheet->used[i];
        if ((i < binary_count || column->words > 0) && gsel_column_values(column, values) == 2) {
            int one = outranks(sheet, &values[1], &values[0]);
            column->coding[1] = values[one].text;
            column->coding[0] = values[!one].text;
            recode(column, &values[one]);
        }
    }
    for (int i = 0; i < binary_count; i++) {
        gsel_column *column = sheet->used[i];
        if (gsel_column_values(column, values) == 1) {
            bool one = constant_is_one(sheet, &values[0]);
            column->coding[one] = values[0].text;
            recode(column, one ? &values[0] : NULL);
        }
    }
}
