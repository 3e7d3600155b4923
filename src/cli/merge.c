#include <limits.h>

#include "cli/command.h"
#include "report/summary.h"
#include "store/study_merge.h"
#include "store/study_output.h"

static const gsel_option options[] = {
    {"output", "OUT.h5", "The file for the whole study", .letter = 'o', .required = true},
    {"unfinished", .help = "Accept gaps, and write the tasks that are done so far"},
    {"force", .help = "Replace an output that holds something else"},
    {0},
};

static gsel_status spare_part(const char *output, const char *part, gsel_error *err)
{
    gsel_arena arena = {0};
    const char *inputs[] = {part, gsel_journal_path(part, &arena), NULL};
    bool failed = gsel_arena_check(&arena, err) || gsel_output_spares_all(output, inputs, err);
    gsel_arena_free(&arena);
    return failed ? err->code : GSEL_OK;
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    const char *output = gsel_option_text(arguments, "output");
    for (int i = 0; i < arguments->operand_count; i++)
        if (spare_part(output, arguments->operands[i], err) != GSEL_OK)
            return err->code;
    gsel_merge_options chosen = {.force = gsel_option_given(arguments, "force"),
                                 .allows_gaps = gsel_option_given(arguments, "unfinished")};
    if (gsel_study_merge(arguments->operands, arguments->operand_count, output, chosen, err) !=
        GSEL_OK)
        return err->code;
    return gsel_study_summary(stdout, output, err);
}

const gsel_command gsel_merge_command = {
    .name = "merge",
    .operands = "PART.h5..",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .summary = "Join the shards of a study, or studies with other methods or cells",
    .details =
        "The result is what one run of the whole study gives. Gaps, overlapping shards, and parts "
        "with another model, seed or revision are refused. The parts are left as they are.",
    .options = options,
    .run = run,
};
