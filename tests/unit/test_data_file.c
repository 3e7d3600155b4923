#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "dataset/data_file.h"
#include "dataset/data_write.h"
#include "support/check.h"
#include "support/text_file.h"

#define WORDS(...)                                                                                 \
    {                                                                                              \
        (const char *[]){__VA_ARGS__}, GSEL_COUNT(((const char *[]){__VA_ARGS__}))                 \
    }
#define BY_G .group = "g"

typedef struct example {
    const char *file;
    const char *mentions; /* in the description, or in the refusal */
    gsel_data_options options;
} example;

/* `expected` is the data set as gsel_data_write gives it. */
static void assert_read_as(const example *given, const char *expected)
{
    gsel_data data;
    const char *description;
    gsel_error err;
    if (gsel_data_file_read(test_text_file(given->file), &given->options, &data, &description,
                            &err))
        fail_msg("%s\nwas refused: %s", given->file, err.message);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    gsel_data_write(out, &data, true);
    fclose(out);
    assert_string_equal(text, expected);
    assert_mentions(description, given->mentions);
    free(text);
    gsel_data_free(&data);
}

static void assert_refused(const example *given)
{
    gsel_data data;
    const char *description;
    gsel_error err;
    if (gsel_data_file_read(test_text_file(given->file), &given->options, &data, &description,
                            &err) != GSEL_BAD_INPUT)
        fail_msg("%s\nwas not refused", given->file);
    assert_mentions(err.message, given->mentions);
    gsel_data_free(&data);
}

static void test_every_way_of_saving_gives_one_data_set(void **state)
{
    (void)state;
    const char *forms[][2] = {
        {"g,a,b\nx,1,0\ny,0,\nx,0,1\n", "column 'g'|'1' is 1 and '0' is 0|Missing values: 1"},
        {"g;a;b\r\nx;1;0\r\ny;0;NA\r\nx;0;1", ""},
        {"g\ta\tb\rx\t1\t0\ry\t0\t\rx\t0\t1\r", ""},
        {"\xEF\xBB\xBF\"g\",\"a\",\"b\"\n\"x\",\" 1\",\"0\"\n\"y \",\"0\",\"\"\nx,0,1\n", ""},
        {"\n\ng, a , b\n  \nx, 1, 0\n,,\ny, 0, n/a\nx, 0, 1\n\n,,\n", ""},
        {"g,a,b\u00A0\nx,\u00A0 1,0\u00A0 \ny,0,\u00A0\nx\u00A0,0,1\n", ""},
        {"g,a,b\nx,1,0\nNA,NA,NA\ny,0,\nx,0,1\n", "only missing values: 1"},
        {"The \"new\" survey\n\ng,a,b\nx,1,0\ny,0,\nx,0,1\n", "header is line 3"},
        {"Survey,,\nWave,2,\ng,a,b\nx,1,0\ny,0,\nx,0,1\n", "header is line 3"},
        {"Survey, wave 2, Leeds, May\ng,a,b\nx,1,0\ny,0,\nx,0,1\n", "header is line 2"},
        {"sep=;\ng;a;b\nx;1;0\ny;0;\nx;0;1\n", "header is line 2"},
        {",g,a,b\n1,x,1,0\n2,y,0,NA\n3,x,0,1\n", "row names"},
        {"g\ta\tb\n1\tx\t1\t0\n2\ty\t0\tNA\n3\tx\t0\t1\n", "row names"},
        {"g,a,b,\nx,1,0,\ny,0,,\nx,0,1,\n", ""},
        {"g,a,b\nx,1,0,\ny,0,,\nx,0,1,\n", ""},
        {"a,G,b\n1,x,0\n0,y,\n0,x,1\n", ""},
        {"g,a,b\nx,2,1\ny,1,\nx,1,2\n", "'2' is 1 and '1' is 0 in every variable"},
        {"g,a,b\nx,+1,-1\ny,-1,\nx,\xE2\x88\x92"
         "1,1\n",
         "is 1 and '-1' is 0"},
        {"g,a,b\nx,Y,no\ny,n,\nx,N,YES\n", "'Y' is 1"},
        {"g,a,b\nx,TRUE,F\ny,false,\nx,False,T\n", "'TRUE' is 1"},
        {"g;a;b\nx;1,0;0,0\ny;0;\nx;0,0;1\n", "decimal marks"},
        {"g,a,b\nx,high,absent\ny,Low,\nx,low,Present\n",
         "'high' is 1 and 'Low' is 0 in 'a'|'Present' is 1"},
        {"g,a,b\nx,M,F\ny,F,\nx,f,M\n", "'M' is 1 and 'F' is 0 in every variable"},
    };
    for (size_t i = 0; i < GSEL_COUNT(forms); i++)
        assert_read_as(&(example){forms[i][0], forms[i][1], {BY_G}},
                       "group,a,b\nx,1,0\nx,0,1\ny,0,\n");
}

static void test_numbers_keep_their_values(void **state)
{
    (void)state;
    const example forms[] = {
        {"a,b\n1.5,-2\n1.234,30\n7,0.1\n", "", {0}},
        {"a;b\n1,5;-2\n1,234;3e1\n7;,1\n", "decimal marks", {0}},
        {"a,b\n\"1,5\",-2\n\"1,234\",30\n7,\"0,1\"\n", "decimal marks", {0}},
    };
    for (size_t i = 0; i < GSEL_COUNT(forms); i++)
        assert_read_as(&forms[i], "group,a,b\nall,1.5,-2\nall,1.234,30\nall,7,0.1\n");
    assert_read_as(&(example){"a,b\n1,7\n4,2\n5,3\n", "Ordinal: every variable", {0}},
                   "group,a,b\nall,1,7\nall,4,2\nall,5,3\n");
    assert_read_as(&(example){"a;b\n1,234;7\n4;2\n5;3\n", "", {.decimal_comma = true}},
                   "group,a,b\nall,1.234,7\nall,4,2\nall,5,3\n");
}

static void test_a_constant_item_takes_the_coding_of_the_others(void **state)
{
    (void)state;
    const char *forms[] = {"a,b,c\n0,0,1\n1,0,1\n", "a,b,c\n1,1,2\n2,1,2\n",
                           "a,b,c\n-1,-1,1\n1,-1,1\n", "a,b,c\nn,n,y\ny,n,y\n",
                           "a,b,c\noff,off,on\non,off,on\n"};
    for (size_t i = 0; i < GSEL_COUNT(forms); i++)
        assert_read_as(&(example){forms[i], "which is 0: 'b'|which is 1: 'c'", {0}},
                       "group,a,b,c\nall,0,0,1\nall,1,0,1\n");
}

static void test_columns_are_chosen_by_name_position_range_or_wildcard(void **state)
{
    (void)state;
    const char *file = "id,q-1,q-2,q*,note\nk,0,1,1,hi\nl,1,0,0,so\nm,1,1,0,no\n";
    const gsel_data_options choices[] = {
        {.columns = WORDS("q-2", "Q-1")},
        {.columns = WORDS("2", "3")},
        {.columns = WORDS("2-3")},
        {.columns = WORDS("q-1:q-2")},
        {.columns = WORDS("q-1-q-2")},
        {.columns = WORDS("q-1..3")},
        {.columns = WORDS("q-?")},
        {.exclude = WORDS("id", "q*:note")},
        {.columns = WORDS("[q]*"), .exclude = WORDS("q*")},
    };
    for (size_t i = 0; i < GSEL_COUNT(choices); i++)
        assert_read_as(&(example){file, "left out: 'id', 'q*', 'note'", choices[i]},
                       "group,q-1,q-2\nall,0,1\nall,1,0\nall,1,1\n");
    assert_read_as(
        &(example){"s,a,b\nF,1.5,2\nM,2.5,4\nF,0.5,3\n", "'M' is 1", {.covariates = WORDS("s")}},
        "group,a,b,s\nall,1.5,2,0\nall,2.5,4,1\nall,0.5,3,0\n");
    assert_read_as(&(example){"a,b,x\n1.5,2,1\n2,3,\n3,5,2\n",
                              "Covariates with missing values: 'x'",
                              {.covariates = WORDS("x")}},
                   "group,a,b,x\nall,1.5,2,1\nall,2,3,\nall,3,5,2\n");
}

static void test_lists_split_at_commas(void **state)
{
    (void)state;
    gsel_arena arena = {0};
    gsel_words words = {0};
    gsel_words_add(&words, "a, b\\, c ", &arena);
    gsel_words_add(&words, "d", &arena);
    assert_int_equal(words.count, 3);
    assert_string_equal(words.items[0], "a");
    assert_string_equal(words.items[1], "b, c");
    assert_string_equal(words.items[2], "d");
    gsel_arena_free(&arena);
}

static void test_options_settle_rows_and_groups(void **state)
{
    (void)state;
    const char *file = "g,a,b\nx,1,0\n,0,1\ny,0,99\nx,0,1\nz,1,1\n";
#define SETTLED BY_G, .missing = WORDS("99.0")
    assert_read_as(&(example){file, "no group: 1", {SETTLED, .drops_unlabelled = true}},
                   "group,a,b\nx,1,0\nx,0,1\ny,0,\nz,1,1\n");
    assert_read_as(&(example){file, "", {SETTLED, .keeps_unlabelled = true}},
                   "group,a,b\nx,1,0\nx,0,1\n(unlabelled),0,1\ny,0,\nz,1,1\n");
    assert_read_as(&(example){file, "not in --levels: 2", {BY_G, .levels = WORDS("z", "x")}},
                   "group,a,b\nz,1,1\nx,1,0\nx,0,1\n");
    assert_read_as(&(example){file,
                              "pooled|'y' 1, 'z' 1",
                              {SETTLED, .drops_unlabelled = true, .pool_groups_under = 2}},
                   "group,a,b\nx,1,0\nx,0,1\n(pooled),0,\n(pooled),1,1\n");
    assert_read_as(&(example){file,
                              "groups left out|'y' 1, 'z' 1",
                              {SETTLED, .drops_unlabelled = true, .drop_groups_under = 2}},
                   "group,a,b\nx,1,0\nx,0,1\n");
    assert_read_as(&(example){file,
                              "--complete-rows: 1|'y' 0",
                              {SETTLED, .drops_unlabelled = true, .complete_rows = true}},
                   "group,a,b\nx,1,0\nx,0,1\nz,1,1\n");
    assert_read_as(
        &(example){"a,b\nagree,1\ndisagree,2\n", "'agree' is 1", {.ones = WORDS("agree")}},
        "group,a,b\nall,1,0\nall,0,1\n");
    assert_read_as(&(example){"a,b\n1,7\n4,2\n99,3\n", "", {.as_is = WORDS("a")}},
                   "group,a,b\nall,1,7\nall,4,2\nall,99,3\n");
    assert_read_as(&(example){"9,4\n1,7\n4,2\n5,3\n", "", {.header_line = 1}},
                   "group,9,4\nall,1,7\nall,4,2\nall,5,3\n");
}

static void test_names_stay_whole(void **state)
{
    (void)state;
    const char *file = "group,'=1+1,\"say \"\"a,b\"\"\",\"two\nlines\",<&>_%$,\xE7\x97\x87\n"
                       "'-x,0,1,0,1,0\n\"y;z\",1,0,1,0,1\n";
    assert_read_as(&(example){file, "", {.group = "group"}}, file);
}

static void test_the_other_separator_may_stand_in_every_row(void **state)
{
    (void)state;
    assert_read_as(&(example){"g,a;b,c\nx;y,0,1\nx;y,1,0\n", "", {BY_G}},
                   "group,\"a;b\",c\n\"x;y\",0,1\n\"x;y\",1,0\n");
    assert_read_as(&(example){"a, kg;b, m\n1,5;2,5\n0,5;3,5\n2,5;0,5\n", "", {0}},
                   "group,\"a, kg\",\"b, m\"\nall,1.5,2.5\nall,0.5,3.5\nall,2.5,0.5\n");
}

static void test_shuffled_row_numbers_are_an_identifier(void **state)
{
    (void)state;
    char file[1000] = "record,a,b\n";
    for (int row = 0; row < 30; row++)
        snprintf(strchr(file, '\0'), 30, "%d,%d.5,%d.25\n", 100 + row * 7 % 30, row, row % 4);
    assert_refused(&(example){file, "identifiers|'record'", {0}});
}

static void test_what_is_doubtful_is_refused_with_its_place_and_remedy(void **state)
{
    (void)state;
    const example examples[] = {
        {"", "is empty", {0}},
        {"a,b\n", "no rows", {0}},
        {"a|b\n0|1\n1|0\n", "one column", {0}},
        {"0,1,1\n1,0,1\n1,1,0\n", "looks like data|line 1|--header-line", {0}},
        {"1.5,2.5\n1,0.2\n3,0.1\n2,7\n", "looks like data", {0}},
        {"a,b\n0,1\n1,0\n", "'g' matches no column", {BY_G}},
        {"alpha,b\n0,1\n1,0\n", "--exclude 'alfa'|'alpha'", {.exclude = WORDS("alfa")}},
        {"a,b\r\n0,1\r\n1\r\n\r\n1,0,1\r\n1,0\r\n", "line 3 has 1 fields, not 2|line 5 has 3", {0}},
        {"a,\"b\nb\"\n0,1\n1,0\n1,\"0\n0,1\n", "line 5 opens a quote", {0}},
        {"a,b,c\n0,1,\"x\n1,0,y\n1,1,\"z\"\n0,0,w\n",
         "line 2 opens a quote",
         {.exclude = WORDS("c")}},
        {"a,caf\xE9\n0,1\n1,0\n", "'caf?'|UTF-8", {0}},
        {"a,b,a\n0,1,0\n1,0,1\n", "'a' names columns 1 and 3|--exclude N", {0}},
        {"a,,b\n0,1,0\n1,0,1\n", "no name|column 2", {0}},
        {"a,b\n0.5,1.5,2\n1.5,0.5,3\n2.5,3.5,4\n", "no name|column 3", {0}},
        {"a,b,c\n0,1,\n1,0,NA\n", "no values|'c'", {0}},
        {"n,a,b\n1,0,1\n2,1,0\n3,0,0\n4,1,1\n5,0,1\n", "identifiers|'n'|--exclude", {0}},
        {"case_id,a,b\n71,0.5,1\n23,1,2\n40,0,5\n", "identifiers|'case_id'", {0}},
        {"who,a,b\nann,0,1\nbo,1,0\ncy,0,0\n", "text|'who'|--exclude", {0}},
        {"a,b\n0,1\n1,0\n0,2\n1,1\n0,0\n1,0\n0,1\n1,1\n0,0\n",
         "'b' has '2' on line 4|--missing",
         {0}},
        {"a,b\ny,n\nn,y\ny,?\ny,y\nn,n\ny,n\nn,y\ny,y\nn,n\n", "'b' has|'?'|--missing", {0}},
        {"a,b\n0,1\n1,0\n7,7\n1,1\n0,0\n7,7\n0,1\n1,0\n", "'a' has '7' on line 4 (2 in all)", {0}},
        {"a,b\n0,1\n1,x\n0,1\n", "not one coding|'x' on line 3", {0}},
        {"a,b\n0,1\n1,99\n0,0\n1,99\n", "'b' has 99 on line 3 (2 in all)|--missing", {0}},
        {"a,b\n0,0\n1,99\n0,0\n", "'b' has 99", {0}},
        {"a,b\n1,5\n3,8\n5,9\n2,1\n", "'b' has 8|'b' has 9", {0}},
        {"a,b\n1.5,5000\n2,-999\n3,2.5\n", "'b' has -999 on line 3", {0}},
        {"a,b\n1.5,2\n2,n.d.\n3,4\n4,5\n", "Text among numbers|'n.d.' on line 3", {0}},
        {"a,b\n1.5,2\n2,1e999\n3,4\n4,5\n", "'1e999' on line 3", {0}},
        {"a,b,c\n1.5,2,7\n2,3,7\n3,5,7\n", "'c' is always '7'", {0}},
        {"a,b,c\n1.5,2,1.5\n2,3,2\n3,5,3.0\n", "'c' repeats the values of 'a'", {0}},
        {"a;b\n1,5;2\n2;3.5\n3;5\n", "'3.5' on line 3|'1,5' on line 2", {0}},
        {"a;b\n1,234;2\n900;3\n3;5\n", "'1,234' on line 2|--decimal-comma", {0}},
        {"g,a,b\nx,0,1\n,1,0\nx,1,0\n", "'g' has 1, from line 3|--unlabelled", {BY_G}},
        {"g,a,b\nx,0,1\nX,1,0\n", "'x', and 'X' from line 3|--levels", {BY_G}},
        {"g,a,b\nx,0,1\nx,1,0\n", "no row has|'w'", {BY_G, .levels = WORDS("x", "w")}},
        {"g,a,b\nx,1,2\nx,2,4\nx,4,5\nTotal,7,11\n", "totals|line 5", {BY_G}},
        {"a,b\n0,\n1,\n,0\n,1\n", "none of its 4 rows", {.complete_rows = true}},
    };
    for (size_t i = 0; i < GSEL_COUNT(examples); i++)
        assert_refused(&examples[i]);
}

static void test_one_message_lists_every_problem(void **state)
{
    (void)state;
    assert_refused(
        &(example){"id,a,b,c,c\n7,0,1,0,1\n8,1,99,1,0\n9,0\n10,2,0,0,1\n11,1,1,1,1\n12,0,0,1,0\n"
                   "13,1,1,0,0\n14,0,0,1,1\n15,1,1,0,1\n16,0,0,1,0\n",
                   "line 4 has 2|'c' names columns 4 and 5|'id'|'b' has 99 on line 3|"
                   "'a' has '2' on line 5",
                   {0}});
}

/* The first column is the group, and numbers the rows. */
static void assert_grid_refused(int columns, int rows, const char *cell, const char *mentions)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputc('g', out);
    for (int column = 0; column < columns; column++)
        fprintf(out, ",v%d", column);
    for (int row = 0; row < rows; row++) {
        fprintf(out, "\n%d", row);
        for (int column = 0; column < columns; column++)
            fprintf(out, ",%s", row % 2 ? cell : "0");
    }
    fclose(out);
    assert_refused(&(example){text, mentions, {BY_G}});
    free(text);
}

static void test_limits_are_refused(void **state)
{
    (void)state;
    assert_grid_refused(GSEL_MAX_VARIABLES + 1, 2, "1", "5001 variables|5000");
    assert_grid_refused(100000, 2, "1", "line 1|100000");
    assert_grid_refused(2, GSEL_MAX_GROUPS + 1, "1", "65 groups|--pool-groups-under");
    assert_grid_refused(2, GSEL_MAX_LABELS + 1, "1", "over 1000 values by line 1002");
    assert_grid_refused(500, 2, "99", "'v0' has 99| more\n|--missing");
}

/* Blocks end within fields and between the two bytes of a line end. */
static void test_a_file_longer_than_one_block_keeps_its_rows_and_lines(void **state)
{
    (void)state;
    enum { ROWS = 9000, NOTE = 1000 };
    for (int shift = 0; shift < 2; shift++) {
        char *text;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        fprintf(out, "a,b,note%*s\r\n", (8 << 20) % (NOTE + 8) - 9 + shift * 500, "");
        for (int row = 0; row < ROWS; row++)
            fprintf(out, "%d,%d,\"%*s\"\r\n", row % 2, row + 1 < ROWS ? row % 2 : 5, NOTE, "x");
        fclose(out);
        assert_refused(&(example){text, "'5' on line 9001 (1 in all)", {.exclude = WORDS("note")}});
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_way_of_saving_gives_one_data_set),
        cmocka_unit_test(test_numbers_keep_their_values),
        cmocka_unit_test(test_a_constant_item_takes_the_coding_of_the_others),
        cmocka_unit_test(test_columns_are_chosen_by_name_position_range_or_wildcard),
        cmocka_unit_test(test_lists_split_at_commas),
        cmocka_unit_test(test_options_settle_rows_and_groups),
        cmocka_unit_test(test_names_stay_whole),
        cmocka_unit_test(test_the_other_separator_may_stand_in_every_row),
        cmocka_unit_test(test_shuffled_row_numbers_are_an_identifier),
        cmocka_unit_test(test_what_is_doubtful_is_refused_with_its_place_and_remedy),
        cmocka_unit_test(test_one_message_lists_every_problem),
        cmocka_unit_test(test_limits_are_refused),
        cmocka_unit_test(test_a_file_longer_than_one_block_keeps_its_rows_and_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
