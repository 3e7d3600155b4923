/* Lines that are only cut at their separators, against the same lines as libcsv parses them. */
#include <string.h>

#include "base/numeric.h"
#include "csv/records.h"
#include "support/check.h"
#include "support/text_file.h"

enum { SIZE = 400 };

/* Writes the first record's fields, or the reason that there are none. */
static void read_first(const char *text, char separator, char found[SIZE])
{
    gsel_records records;
    gsel_error err = {0};
    assert_int_equal(gsel_records_open(&records, test_text_file(text), NULL, &err), GSEL_OK);
    gsel_records_start(&records, separator, false);
    gsel_status status = gsel_records_next(&records, &err);
    int used = snprintf(found, SIZE, "%d %zu", status, records.empty_before);
    for (int i = 0; status == GSEL_OK && i < records.count; i++)
        used += snprintf(found + used, SIZE - used, "|%s", records.fields[i]);
    gsel_records_close(&records);
}

/* A line that starts with a space always goes to the parser, which drops the space. */
static void both_ways_give_the_same_fields(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a",  "1.5",  ",",     ",",       ";",      "\t",    " ",
                                         "\"", "\"\"", "\"b\"", "\"c,;\"", "\u00A0", "\u00E0"};
    gsel_rng rng = test_rng(1);
    for (int trial = 0; trial < 3000; trial++) {
        char text[SIZE] = " ", cut[SIZE], parsed[SIZE], separator = ",;\t"[trial % 3];
        char *end = text + 1;
        for (size_t count = gsel_rng_below(&rng, 7); count > 0; count--)
            end = stpcpy(end, pieces[gsel_rng_below(&rng, GSEL_COUNT(pieces))]);
        stpcpy(end, trial % 2 ? "\r\nz\r\n" : "\nz\n");
        read_first(text + 1, separator, cut);
        read_first(text, separator, parsed);
        assert_string_equal(cut, parsed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_ways_give_the_same_fields)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
