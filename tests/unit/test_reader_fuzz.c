/* Damages small files at random. GSEL_FUZZ_TRIALS asks for a longer run. */
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "csv/excerpt.h"
#include "dataset/data_file.h"
#include "dataset/graph_file.h"
#include "support/check.h"
#include "support/text_file.h"

enum { ROOM = 2048 };

static size_t below(gsel_rng *rng, size_t count)
{
    return (size_t)(gsel_rng_uniform(rng) * count);
}

static const char *damaged(const char *sample, gsel_rng *rng)
{
    static const char *const pieces[] = {
        ",",  ";",   "\t",  "\n", "\r\n", "\"",   "\"\"",  " ",   "NA",      "99",   "-1",
        "1",  "0",   "2",   ".",  "e308", "y",    "FALSE", "'=",  "g",       "\xFF", "\xEF\xBB\xBF",
        "\r", ",,,", "1,5", "f",  "id",   "\x1B", "\xC3",  "sum", "\x1F\x8B"};
    char bytes[ROOM];
    size_t size = (size_t)(stpcpy(bytes, sample) - bytes);
    for (size_t edits = below(rng, 5); edits > 0; edits--) {
        const char *piece = pieces[below(rng, GSEL_COUNT(pieces))];
        size_t at = below(rng, size + 1), cut = below(rng, below(rng, 8) ? 3 : 40);
        size_t length = strlen(piece) + (below(rng, 100) == 0); /* now and then its zero too */
        cut = GSEL_MIN(cut, size - at);
        memmove(bytes + at + length, bytes + at + cut, size - at - cut);
        memcpy(bytes + at, piece, length); /* NOLINT: bytes, not a string */
        size += length - cut;
    }
    return test_file_of(bytes, size);
}

static int trials(void)
{
    const char *wanted = getenv("GSEL_FUZZ_TRIALS");
    return wanted ? (int)strtol(wanted, NULL, 10) : 500;
}

static void assert_clear_refusal(const gsel_error *err)
{
    assert_int_equal(err->code, GSEL_BAD_INPUT);
    assert_true(strlen(err->message) > 0 && gsel_is_utf8(err->message));
    assert_null(strchr(err->message, '\x1B'));
}

static void assert_sound(const gsel_data *data)
{
    const gsel_shape *shape = &data->shape;
    for (size_t cell = 0; cell < shape->n * shape->p; cell++)
        assert_true(data->binary ? data->binary[cell] <= GSEL_MISSING : !isinf(data->values[cell]));
    for (size_t cell = 0; cell < shape->n * shape->covariates; cell++)
        assert_true(isfinite(data->covariates[cell]));
    for (int i = 0; i < shape->p; i++)
        assert_true(*data->names[i] && gsel_is_utf8(data->names[i]));
    for (int group = 0; group < shape->q; group++)
        assert_true(gsel_data_rows(data, group) > 0 && gsel_is_utf8(data->group_names[group]));
}

static void test_the_data_reader_reads_or_refuses(void **state)
{
    (void)state;
    char many_values[ROOM / 2] = "g,a,b,c\n";
    for (int row = 0; row < 40; row++)
        snprintf(strchr(many_values, '\0'), 24, "%c,%d.5,%d,%d.25\n", 'x' + row % 2, row,
                 row * 7 % 41, row % 3);
    const char *samples[] = {
        "g,a,b,c\nx,0,y,1\nx,1,n,2\ny,NA,y,1\ny,1,n,2\nz,0,,1\n",
        "Title\n\n\"\";\"g\";\"a\";\"b\nb\";c\r\n1;x;1,5;3;F\r\n2;y;-2,25;;"
        "M\r\n3;y;7;1;F\r\n4;x;2;5;M\r\n",
        "g  a \"b b\" c\n-  kg cm s\n x 1.5  3 F\n y 2.5 NA M \n y 7 1 F\n x 2 5 M\n", many_values};
    gsel_rng rng = test_rng(1);
    int accepted = 0;
    for (int trial = 0; trial < trials(); trial++) {
        gsel_data_options options = {.group = below(&rng, 8) ? "g" : NULL,
                                     .covariates = {(const char *[]){"c*"}, below(&rng, 2)},
                                     .as_is = {(const char *[]){"1:3"}, below(&rng, 2)},
                                     .missing = {(const char *[]){"99"}, below(&rng, 2)},
                                     .encoding = below(&rng, 4) ? NULL : "windows-1250",
                                     .complete_rows = below(&rng, 2),
                                     .keeps_unlabelled = below(&rng, 2),
                                     .pool_groups_under = below(&rng, 3),
                                     .drop_groups_under = below(&rng, 3),
                                     .kind_is_given = below(&rng, 4) == 0,
                                     .kind = below(&rng, 2)};
        gsel_data data;
        const char *description;
        gsel_error err;
        const char *path = damaged(samples[trial % GSEL_COUNT(samples)], &rng);
        if (gsel_data_file_read(path, &options, &data, &description, &err) == GSEL_OK) {
            assert_sound(&data);
            assert_true(gsel_is_utf8(description));
            accepted++;
        } else {
            assert_clear_refusal(&err);
        }
        gsel_data_free(&data);
    }
    assert_in_range(accepted, trials() / 10, trials() * 9 / 10);
}

static void test_the_graph_reader_reads_or_refuses(void **state)
{
    (void)state;
    const char *samples[] = {
        "group,from,to\nx,a,b\nx,b,c\ny,,\n,d,\n", "from\tto\n\"a\nb\"\tc\n1\t2\n",
        "group,from,to,probability,selected,estimate\nx,a,b,0.9,1,-2\nx,b,c,0.1,0,0\n"};
    gsel_rng rng = test_rng(2);
    int accepted = 0;
    for (int trial = 0; trial < trials(); trial++) {
        gsel_arena arena = {0};
        gsel_graph_table file;
        gsel_error err = {0};
        const char *path = damaged(samples[trial % GSEL_COUNT(samples)], &rng);
        if (gsel_graph_file_read(path, NULL, &file, &arena, &err) == GSEL_OK) {
            gsel_graph own = file.graph;
            assert_int_equal(gsel_graph_file_align(&file, &own, "itself", &arena, &err), GSEL_OK);
            assert_memory_equal(file.graph.edges, own.edges, own.q * gsel_pairs(own.p));
            accepted++;
        } else {
            assert_clear_refusal(&err);
        }
        gsel_arena_free(&arena);
    }
    assert_in_range(accepted, trials() / 10, trials() * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_data_reader_reads_or_refuses),
        cmocka_unit_test(test_the_graph_reader_reads_or_refuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
