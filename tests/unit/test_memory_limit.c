/* Limits on control groups, in a tree laid out as Slurm lays them out. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/numeric.h"
#include "engine/memory.h"
#include "support/check.h"
#include "support/text_file.h"

/* A folder has no contents. */
static const char *const tree[][2] = {
    {"job", NULL},           {"job/memory.max", "4000\n"},
    {"job/step", NULL},      {"job/step/memory.max", "9000\n"},
    {"job/step/task", NULL}, {"job/step/task/memory.max", "max\n"},
    {"memory", NULL},        {"memory/memory.limit_in_bytes", "7000\n"},
    {"memory/job", NULL},    {"memory/job/memory.limit_in_bytes", "3000\n"},
};

static void test_the_least_limit_above_a_task_holds(void **state)
{
    (void)state;
    char root[] = "/tmp/graphsel-XXXXXX", paths[GSEL_COUNT(tree)][128];
    assert_non_null(mkdtemp(root));
    for (size_t i = 0; i < GSEL_COUNT(tree); i++) {
        snprintf(paths[i], sizeof paths[i], "%s/%s", root, tree[i][0]);
        if (!tree[i][1]) {
            mkdir(paths[i], 0700);
            continue;
        }
        FILE *file = fopen(paths[i], "w");
        fputs(tree[i][1], file);
        fclose(file);
    }
    assert_true(gsel_memory_group_limit(test_text_file("0::/job/step/task\n"), root) == 4000);
    assert_true(gsel_memory_group_limit(test_text_file("5:cpu:/\n4:memory:/job/0\n"), root) ==
                3000);
    /* A container sees its own group at the root, under the host's name for it. */
    assert_true(gsel_memory_group_limit(test_text_file("4:memory:/docker/1\n"), root) == 7000);
    assert_true(isinf(gsel_memory_group_limit(test_text_file("3:cpu:/job\n0::/\n"), root)));
    for (size_t i = GSEL_COUNT(tree); i-- > 0;)
        remove(paths[i]);
    remove(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_least_limit_above_a_task_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
