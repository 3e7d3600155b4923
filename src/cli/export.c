#include <string.h>

#include "base/spelling.h"
#include "cli/command.h"
#include "report/arm_columns.h"
#include "report/export.h"
#include "store/h5.h"
#include "store/study_results.h"
#include "study/where.h"

static gsel_status choose_groups(gsel_export *graph, const char *name, gsel_error *err)
{
    graph->end_group = graph->view.shape.q;
    if (!name)
        return GSEL_OK;
    gsel_spelling spelling = {.typed = name};
    graph->first_group =
        gsel_spelling_find(&spelling, graph->view.group_names, graph->view.shape.q);
    graph->end_group = graph->first_group + 1;
    if (graph->first_group >= 0)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT, "there is no group '%s'; did you mean '%s'?", name,
                     spelling.nearest);
}

static gsel_status write_graph(const gsel_arguments *arguments, gsel_export graph, gsel_error *err)
{
    int graphml = 0;
    if (gsel_option_choice(arguments, "format", "dot, graphml", &graphml, err) ||
        choose_groups(&graph, gsel_option_text(arguments, "group"), err))
        return err->code;
    return (graphml ? gsel_export_graphml : gsel_export_dot)(stdout, &graph, err);
}

static gsel_status export_fit(const gsel_arguments *arguments, gsel_error *err)
{
    if (gsel_option_given(arguments, "where"))
        return gsel_fail(err, GSEL_BAD_INPUT, "--where applies to a study; this is a fit");
    gsel_fit_record fit;
    gsel_status status = gsel_fit_file_read(arguments->operands[0], &fit, err);
    if (status == GSEL_OK) {
        bool bidirected = strcmp(fit.weight_scale, GSEL_CORRELATION) == 0;
        status = write_graph(
            arguments, (gsel_export){.view = gsel_view_of_fit(&fit), .bidirected = bidirected},
            err);
    }
    gsel_estimate_free(&fit.estimate);
    return status;
}

/* The first that meets the conditions. One on a method's setting also chooses that method. */
static gsel_status choose_arm(const gsel_arguments *arguments, gsel_study_results *results,
                              size_t *arm, gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    gsel_where where = {.outline = outline};
    const char *condition;
    for (int use = 0; (condition = gsel_option_use(arguments, "where", use)); use++)
        if (gsel_where_add(&where, condition, &results->arena, err) != GSEL_OK)
            return gsel_fail_at(err, "--where");
    for (*arm = 0; *arm < outline->arms; ++*arm) {
        bool met = gsel_where_has(&where, *arm);
        for (int key = 0; where.values && key < outline->key_count; key++)
            met &= !where.values[key] || gsel_outline_value(outline, *arm, key) >= 0;
        if (met)
            return GSEL_OK;
    }
    return gsel_fail(err, GSEL_BAD_INPUT, "nothing in the study meets every --where");
}

static gsel_status export_arm(const gsel_arguments *arguments, gsel_study_results *results,
                              size_t arm, gsel_error *err)
{
    const gsel_outline *outline = &results->outline;
    gsel_data names = {0};
    gsel_tally tally = {0};
    gsel_status status =
        gsel_outline_names(outline, gsel_outline_design(outline, arm), &names, err);
    if (status == GSEL_OK)
        status = gsel_study_results_read(results, arm, GSEL_STORE_MEANS, &tally, err);
    gsel_view view = gsel_view_of_arm(outline, &tally, &names);
    if (status == GSEL_OK && !gsel_view_has(&view, GSEL_EDGE_SELECTED))
        status =
            gsel_fail(err, GSEL_BAD_INPUT,
                      "no graphs of %s are stored: none of its tasks has succeeded, or the study "
                      "keeps only metrics",
                      gsel_arm_label(outline, arm));
    bool bidirected = outline->bidirected && outline->bidirected[arm];
    if (status == GSEL_OK)
        status = write_graph(arguments, (gsel_export){.view = view, .bidirected = bidirected}, err);
    if (status == GSEL_OK && outline->arms > 1) {
        const char *cell = gsel_outline_describe(outline, arm, false, &names.arena);
        fprintf(stderr, "Exported method=%s%s%s; --where chooses another.\n",
                gsel_arm_label(outline, arm), cell && cell[0] ? ", " : "", cell ? cell : "");
    }
    gsel_tally_free(&tally);
    gsel_data_free(&names);
    return status;
}

static gsel_status export_study(const gsel_arguments *arguments, gsel_error *err)
{
    gsel_study_results results = {0};
    size_t arm = 0;
    bool failed = gsel_study_results_open(&results, arguments->operands[0], err) ||
                  choose_arm(arguments, &results, &arm, err) ||
                  export_arm(arguments, &results, arm, err);
    gsel_study_results_close(&results);
    return failed ? err->code : GSEL_OK;
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    gsel_h5_kind kind;
    if (gsel_h5_kind_of(arguments->operands[0], &kind, err))
        return err->code;
    return kind == GSEL_H5_FIT ? export_fit(arguments, err) : export_study(arguments, err);
}

const gsel_command gsel_export_command = {
    .name = "export",
    .operands = "OUT.h5",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print the selected graph as DOT or GraphML",
    .details =
        "An edge that some groups lack is dotted, and labelled with those groups. For a study "
        "the graph has the edges that one method selected in most replicates of one cell.",
    .options =
        (const gsel_option[]){
            {.name = "format", .value = "FORMAT", .help = "dot (the default) or graphml"},
            {.name = "group", .value = "NAME", .help = "only this group's graph"},
            {.name = "where",
             .value = "KEY=VALUE",
             .repeats = true,
             .help = "a study's method or swept value, such as method=bal; by default the first"},
            {0}},
    .run = run,
};
