/* A stored fit, met by the same request under another revision of its method. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/fit.h"
#include "dataset/data_file.h"
#include "store/fit_output.h"
#include "support/check.h"
#include "support/text_file.h"

static gsel_arena arena;

static gsel_fit_record record_at(const gsel_fit *fit, int revision, int seed)
{
    gsel_method method = *fit->method;
    method.revision = revision;
    gsel_fit_record record = gsel_fit_record_of(&method, &fit->job, seed);
    record.estimate = fit->estimate;
    record.columns = gsel_fit_columns_of(fit->job.data, &arena);
    return record;
}

static gsel_status claim(gsel_fit_output *output, const char *path, gsel_fit_record wanted,
                         gsel_error *err)
{
    gsel_estimate_free(&output->stored.estimate);
    *output = (gsel_fit_output){0};
    return gsel_fit_output_claim(output, path, &wanted, err);
}

static void test_another_revision_is_kept_beside_the_new_fit(void **state)
{
    (void)state;
    gsel_data data;
    gsel_fit *fit;
    const char *description;
    assert_ok(gsel_data_file_read(GSEL_TEST_DATA "/ising_tiny.csv",
                                  &(gsel_data_options){.group = "group"}, &data, &description,
                                  &err));
    assert_ok(gsel_fit_create(&data, "sl", &fit, &err));
    assert_ok(gsel_fit_run(fit, &err));
    char path[] = "/tmp/graphsel-XXXXXX";
    close(mkstemp(path));
    gsel_fit_record old = record_at(fit, 2, 1), new = record_at(fit, 3, 1), kept;
    assert_string_not_equal(old.fingerprint, new.fingerprint);
    assert_ok(gsel_fit_file_write(path, &old, &err));

    gsel_fit_output output = {0};
    gsel_error refusal = {0};
    assert_ok(claim(&output, path, old, &err));
    assert_true(output.is_finished && !output.kept_as);
    assert_int_equal(claim(&output, path, record_at(fit, 3, 2), &refusal), GSEL_BAD_INPUT);
    assert_mentions(refusal.message, "different fit|--force");

    for (int attempt = 0; attempt < 2; attempt++) { /* as if the first were stopped */
        assert_ok(claim(&output, path, new, &err));
        assert_false(output.is_finished);
        assert_mentions(output.kept_as, ".revision-2");
    }
    assert_ok(gsel_fit_file_write(path, &new, &err));
    assert_ok(gsel_fit_file_read(output.kept_as, &kept, &err));
    assert_string_equal(kept.fingerprint, old.fingerprint);

    char kept_path[256];
    snprintf(kept_path, sizeof kept_path, "%s", output.kept_as);
    assert_ok(gsel_fit_file_write(path, &old, &err));
    assert_int_equal(claim(&output, path, new, &refusal), GSEL_BAD_INPUT);
    assert_mentions(refusal.message, "cannot be kept|--force");

    unlink(path);
    unlink(kept_path);
    gsel_estimate_free(&kept.estimate);
    gsel_estimate_free(&output.stored.estimate);
    gsel_fit_destroy(fit);
    gsel_data_free(&data);
    gsel_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_another_revision_is_kept_beside_the_new_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
