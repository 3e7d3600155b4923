#include "dataset/problems.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *finding, *remedy;
} wording[GSEL_PROBLEMS] = {
    [GSEL_RAGGED_ROW] = {"Ragged rows, with another number of fields than the header",
                         "Correct them, and put quotes round any field that holds the separator. "
                         "If the header is elsewhere, give --header-line N."},
    [GSEL_TOTALS_ROW] = {"The last row looks like totals, not an observation", "Delete it."},
    [GSEL_NO_HEADER] = {"The header looks like data",
                        "Add a row of names. If these are the names, give --header-line N."},
    [GSEL_UNNAMED_COLUMN] = {"Columns with values but no name",
                             "Name them, or leave them out by position with --exclude N."},
    [GSEL_REPEATED_NAME] = {"Duplicate names",
                            "Rename them, or leave one out by position with --exclude N. If the "
                            "header is elsewhere, give --header-line N."},
    [GSEL_UNLABELLED_ROWS] = {"Rows with a blank or missing group label",
                              "Give --unlabelled drop to leave them out, or --unlabelled keep to "
                              "make them a group."},
    [GSEL_SIMILAR_LABELS] = {"Group labels that may be one group, spelled in two ways",
                             "Spell them alike. If they differ, list the groups with --levels, or "
                             "give --as-is COLUMN."},
    [GSEL_ABSENT_LEVEL] = {"Groups in --levels that no row has", "Correct the option."},
    [GSEL_ABSENT_ONE] = {"Values in --ones that no binary column has", "Correct the option."},
    [GSEL_EMPTY_COLUMN] = {"Columns with no values", "Leave them out with --exclude COLUMNS."},
    [GSEL_IDENTIFIER] = {"Columns that look like identifiers",
                         "Leave them out with --exclude COLUMNS. If they are measurements, give "
                         "--as-is COLUMNS."},
    [GSEL_TEXT_COLUMN] = {"Columns of text, such as identifiers or categories",
                          "Leave them out with --exclude COLUMNS, make one the --group, or code "
                          "them as numbers."},
    [GSEL_STRAY_TEXT] = {"Text among numbers",
                         "Correct it, or give --missing CODES if it means missing. If it is part "
                         "of the header, give --header-rows N."},
    [GSEL_THOUSANDS] = {"Numbers with thousands separators", "Save the numbers without them."},
    [GSEL_MISSING_CODE] =
        {"Values that may be codes for missing",
         "Give --missing CODES if they are, or --as-is COLUMNS if they are real."},
    [GSEL_WILD_ROW] =
        {"Rows that lie far from all others, and could invent edges on their own",
         "Correct or delete these lines, or give --as-is COLUMNS if the values are real."},
    [GSEL_SCORE] = {"Totals, means or other scores beside the columns that they are made from",
                    "They would link all those columns. Leave out the scores, or else their items, "
                    "with --exclude COLUMNS. To keep a score, give --as-is COLUMNS."},
    [GSEL_CONSTANT_SUM] =
        {"Columns with a constant row sum, as proportions, ranks and dummy columns have",
         "The sum alone would link them. Use the amounts before division, or log ratios to one "
         "part; of dummy columns keep one, with --exclude COLUMNS. To fit them all the same, give "
         "--as-is COLUMNS."},
    [GSEL_THIRD_VALUE] = {"More than two values, where the data are binary",
                          "Correct them, give --missing CODES if they mean missing, or leave the "
                          "columns out with --exclude COLUMNS. For ordered scales, give --type "
                          "continuous."},
    [GSEL_UNLIKE_VALUES] = {"Two values that are not one coding",
                            "Correct them, or give --missing CODES if one means missing."},
    [GSEL_SIMILAR_VALUES] = {"Two values that may be one, spelled in two ways",
                             "Spell them alike. If they differ, give --as-is COLUMNS."},
    [GSEL_UNKNOWN_ORDER] =
        {"Two words of which either could be 1, which decides the signs of edges",
         "Name the word that is 1 with --ones VALUES, or give one column's order with --categories "
         "COLUMN,ZERO,ONE. If the words name groups, give --group COLUMN."},
    [GSEL_DOUBTFUL_TICK_BOX] =
        {"One value and many blanks: a tick box, or a constant with gaps",
         "For a tick box, give --tick-boxes COLUMNS. For a constant, give --as-is COLUMNS."},
    [GSEL_BLANK_LAST_ROWS] = {"Blank rows below tick boxes, which may be people who ticked nothing",
                              "Delete them, or give --as-is '*' if they are observations."},
    [GSEL_BINARY_AMONG_CONTINUOUS] = {"Binary columns among continuous ones",
                                      "Leave them out with --exclude COLUMNS, adjust for them with "
                                      "--covariates COLUMNS, or treat them as continuous with "
                                      "--as-is COLUMNS."},
    [GSEL_CONSTANT_COLUMN] = {"Constant columns",
                              "Leave them out with --exclude COLUMNS, or make one the --group."},
    [GSEL_COPIED_COLUMN] = {"Duplicate columns",
                            "Leave one of each pair out with --exclude COLUMNS."},
    [GSEL_MIXED_MARKS] = {"Both decimal points and decimal commas",
                          "Save the numbers with one decimal mark and no thousands separator."},
    [GSEL_AMBIGUOUS_POINT] = {"Points that may mark decimals or thousands",
                              "Save the numbers with no thousands separator, or give --as-is "
                              "COLUMNS if they are decimals."},
    [GSEL_AMBIGUOUS_COMMA] = {"Commas that may mark decimals or thousands",
                              "Give --decimal-comma, or save the numbers with no thousands "
                              "separator."},
};

void gsel_problem_add(gsel_problems *problems, gsel_problem kind, const char *format, ...)
{
    struct gsel_problem_cases *cases = &problems->cases[kind];
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    size_t used = strlen(cases->text);
    if (used + strlen(line) + sizeof "    \n" <= sizeof cases->text)
        snprintf(cases->text + used, sizeof cases->text - used, "    %s\n", line);
    cases->count++;
}

static void list_cases(const struct gsel_problem_cases *cases, size_t room, gsel_error *err)
{
    size_t listed = 0;
    for (const char *line = cases->text; *line && (size_t)(line - cases->text) < room; listed++) {
        int length = (int)strcspn(line, "\n");
        gsel_fail_also(err, GSEL_BAD_INPUT, "%.*s", length, line);
        line += length + 1;
    }
    if (listed < cases->count)
        gsel_fail_also(err, GSEL_BAD_INPUT, "    and %zu more", cases->count - listed);
}

/* The most text that each kind may list, so that no remedy is pushed out of the message. */
static size_t room_for_each(const gsel_problems *problems, size_t message_size)
{
    enum { STEP = 100, WORDING = 400 };
    for (size_t room = sizeof problems->cases[0].text; room > STEP; room -= STEP) {
        size_t total = WORDING;
        for (int kind = 0; kind < GSEL_PROBLEMS; kind++)
            if (problems->cases[kind].count > 0)
                total += WORDING + strnlen(problems->cases[kind].text, room);
        if (total <= message_size)
            return room;
    }
    return STEP;
}

gsel_status gsel_problems_check(const gsel_problems *problems, gsel_error *err)
{
    gsel_status status = GSEL_OK;
    size_t room = room_for_each(problems, sizeof err->message);
    for (int kind = 0; kind < GSEL_PROBLEMS; kind++) {
        if (problems->cases[kind].count == 0)
            continue;
        if (status == GSEL_OK)
            status = gsel_fail(err, GSEL_BAD_INPUT, "cannot be used as it stands.");
        gsel_fail_also(err, status, "\n%s:", wording[kind].finding);
        list_cases(&problems->cases[kind], room, err);
        gsel_fail_also(err, status, "  %s", wording[kind].remedy);
    }
    return status;
}
