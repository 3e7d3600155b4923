#include <string.h>

#include "base/numeric.h"
#include "support/check.h"

static const gsel_setting first[] = {
    {"count", GSEL_INTEGER, "4", 1, 1000, .help = ""},
    {"share", GSEL_REAL, "0.2", 0, 1, true, .help = ""},
    {"sizes", GSEL_INTEGERS, NULL, 0, 99, .help = ""},
    {0},
};
static const gsel_setting second[] = {
    {"redraw", GSEL_FLAG, "false", .help = ""},
    {"rule", GSEL_CHOICE, "and", .choices = "and, or", .help = ""},
    {"graph", GSEL_GRAPH, "path", .choices = "empty, path", .help = ""},
    {0},
};
static const gsel_setting *const BOTH[GSEL_MAX_SETTING_LISTS] = {first, second};

static void each_value_has_one_spelling(void **state)
{
    (void)state;
    const struct {
        const char *name, *typed, *text;
        double number;
    } cases[] = {
        {"count", "1e3", "1000", 1000},    {"share", ".10", "0.1", 0.1},
        {"sizes", "-0, 7 ,8", "0,7,8", 0}, {"redraw", "YES", "true", 1},
        {"redraw", "0", "false", 0},       {"rule", "Or", "or", 1},
        {"graph", "EMPTY", "empty", 0},    {"graph", "My.csv", "My.csv", -1},
    };
    gsel_arena arena = {0};
    gsel_settings settings = test_settings(BOTH, "", &arena);
    assert_near(gsel_settings_number(&settings, "count"), 4, 0);
    assert_near(gsel_settings_number_or(&settings, "sizes", 12), 12, 0);
    for (size_t i = 0; i < GSEL_COUNT(cases); i++) {
        assert_ok(gsel_settings_set(&settings, cases[i].name, cases[i].typed, &arena, &err));
        assert_true(gsel_settings_is(&settings, cases[i].name, cases[i].text));
        assert_near(gsel_settings_number(&settings, cases[i].name), cases[i].number, 0);
    }
    assert_int_equal(gsel_settings_find(&settings, "sizes")->count, 3);
    assert_near(gsel_settings_find(&settings, "sizes")->numbers[2], 8, 0);
    gsel_arena_free(&arena);
}

static void a_mistake_gets_a_remedy_and_changes_nothing(void **state)
{
    (void)state;
    const char *cases[][3] = {
        {"count", "2.5", "whole number from 1 to 1000"},
        {"count", "1001", "from 1 to 1000"},
        {"count", "3,4", "not '3,4'"},
        {"count", "", "not ''"},
        {"share", "1", "above 0 and below 1"},
        {"share", "nan", "above 0 and below 1"},
        {"share", "0.5x", "not '0.5x'"},
        {"sizes", "1,,2", "or a list"},
        {"redraw", "maybe", "true or false"},
        {"rule", "an", "one of and, or"},
        {"shar", "0.5", "did you mean 'share'"},
    };
    gsel_arena arena = {0};
    gsel_settings settings = test_settings(BOTH, "", &arena), before = settings;
    for (size_t i = 0; i < GSEL_COUNT(cases); i++) {
        gsel_error err = {0};
        assert_int_equal(gsel_settings_set(&settings, cases[i][0], cases[i][1], &arena, &err),
                         GSEL_BAD_INPUT);
        assert_non_null(strstr(err.message, cases[i][0]));
        assert_non_null(strstr(err.message, cases[i][2]));
    }
    for (int i = 0; i < settings.count; i++)
        assert_ptr_equal(settings.values[i].text, before.values[i].text);
    gsel_arena_free(&arena);
}

static uint64_t stream_of(const gsel_setting *const *lists, const char *words)
{
    gsel_arena arena = {0};
    gsel_settings settings = test_settings(lists, words, &arena);
    uint64_t key = gsel_settings_stream(&settings, gsel_stream_root(1, 0)).key[0];
    gsel_arena_free(&arena);
    return key;
}

static void a_stream_depends_only_on_what_was_changed(void **state)
{
    (void)state;
    const gsel_setting *const fewer[GSEL_MAX_SETTING_LISTS] = {first};
    const gsel_setting *const reversed[GSEL_MAX_SETTING_LISTS] = {second, first};
    assert_int_equal(stream_of(BOTH, ""), stream_of(BOTH, "share=0.20 rule=AND"));
    assert_int_equal(stream_of(BOTH, "count=5"), stream_of(fewer, "count=5"));
    assert_int_equal(stream_of(BOTH, "count=5 rule=or"), stream_of(reversed, "rule=or count=5"));
    assert_int_equal(stream_of(BOTH, "graph=a.csv"), stream_of(BOTH, "graph=moved/a.csv"));
    assert_int_not_equal(stream_of(BOTH, ""), stream_of(BOTH, "count=5"));
    assert_int_not_equal(stream_of(BOTH, "count=5 sizes=6"), stream_of(BOTH, "count=6 sizes=5"));
}

static void an_arena_aligns_zeroes_and_remembers_failure(void **state)
{
    (void)state;
    gsel_arena arena = {0};
    gsel_error err = {0};
    for (size_t size = 1; size < 200; size += 37) {
        const char *bytes = GSEL_NEW(&arena, char, size);
        assert_int_equal((uintptr_t)bytes % 64, 0);
        assert_memory_equal(bytes, (char[200]){0}, size);
    }
    assert_int_equal(gsel_arena_check(&arena, &err), GSEL_OK);
    assert_null(GSEL_NEW(&arena, double, SIZE_MAX / 4));
    assert_non_null(GSEL_NEW(&arena, double, 1));
    assert_int_equal(gsel_arena_check(&arena, &err), GSEL_NO_MEMORY);
    gsel_arena_free(&arena);
}

static void messages_gather_causes_and_mark_a_cut(void **state)
{
    (void)state;
    gsel_error err = {0};
    gsel_fail_also(&err, GSEL_BAD_INPUT, "one");
    gsel_fail_also(&err, GSEL_BAD_INPUT, "two");
    assert_int_equal(gsel_fail_at(&err, "line %d", 3), GSEL_BAD_INPUT);
    assert_string_equal(err.message, "line 3: one\ntwo");
    for (int i = 0; i < 2000; i++)
        gsel_fail_also(&err, GSEL_BAD_INPUT, "another");
    assert_non_null(strstr(err.message, "(and more)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_has_one_spelling),
        cmocka_unit_test(a_mistake_gets_a_remedy_and_changes_nothing),
        cmocka_unit_test(a_stream_depends_only_on_what_was_changed),
        cmocka_unit_test(an_arena_aligns_zeroes_and_remembers_failure),
        cmocka_unit_test(messages_gather_causes_and_mark_a_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
