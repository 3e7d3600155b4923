#include <string.h>

#include "base/numeric.h"
#include "cli/command.h"
#include "engine/power_search.h"
#include "methods/table.h"
#include "report/power_tables.h"
#include "report/summary.h"
#include "simulate/fitted_model.h"
#include "store/fitted_file.h"

static const gsel_option options[] = {
    {"target", "CONDITION",
     "What a study should achieve, such as 'sensitivity>=0.8'; of several, all", .required = true,
     .repeats = true},
    {"output", "OUT.h5", "The results file; the same command again resumes it", .letter = 'o',
     .required = true},
    {"probability", "P", .help = "The chance of achieving it (default 0.8)"},
    {"method", "NAME", .help = "The method (default: the pilot's, with its settings)"},
    {"set", "KEY=VALUE", "Change a setting of the method", .repeats = true},
    {"replicates", "N", .help = "At each number of rows near the answer (default 200)"},
    {"max-rows", "N", .help = "The most rows in each group to try (default 100000)"},
    {"seed", "N", .help = "The seed of the random streams (default 1)"},
    {"threads", "N", .help = "Threads for each rank; the default is its share of the cores"},
    {"force", .help = "Replace an output that holds something else"},
    {0},
};

/* An interval needs several replicates on each side of the target. */
enum { USUAL_REPLICATES = 200, LEAST_ON_EACH_SIDE = 5 };
static const double USUAL_PROBABILITY = 0.8;

/* An error of this size in a probability seldom moves it across one half. */
static const char LOOSE_TOLERANCE[] = "0.03";

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static gsel_status read_targets(const gsel_arguments *arguments, gsel_power_request *request,
                                gsel_arena *arena, gsel_error *err)
{
    gsel_target *targets = GSEL_NEW(arena, gsel_target, arguments->given_count);
    request->targets = targets;
    const char *text;
    for (int use = 0; targets && (text = gsel_option_use(arguments, "target", use)); use++) {
        if (gsel_target_read(text, &targets[request->target_count++], arena, err) != GSEL_OK)
            return err->code;
        request->target_text =
            use ? gsel_arena_printf(arena, "%s and %s", request->target_text, text) : text;
    }
    return gsel_arena_check(arena, err);
}

static gsel_status read_numbers(const gsel_arguments *arguments, gsel_power_request *request,
                                gsel_error *err)
{
    request->probability = USUAL_PROBABILITY;
    request->replicates = USUAL_REPLICATES;
    request->most_rows = gsel_size_rows(GSEL_SIZES - 1);
    if (gsel_option_share(arguments, "probability", &request->probability, err) ||
        gsel_option_integer(arguments, "replicates", 1, GSEL_MAX_REPLICATES, &request->replicates,
                            err) ||
        gsel_option_integer(arguments, "max-rows", gsel_size_rows(0), request->most_rows,
                            &request->most_rows, err))
        return err->code;
    double needed =
        round(LEAST_ON_EACH_SIDE / fmin(request->probability, 1 - request->probability));
    if (request->replicates < needed)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "a probability of %g needs at least --replicates %.0f",
                         request->probability, needed);
    return GSEL_OK;
}

static bool needs_weights(const gsel_power_request *request)
{
    static const char *const metrics[] = {
        "coverage",          "bias", "rmse", "interval_width", "false_difference",
        "differences_found", NULL};
    for (int i = 0; i < request->target_count; i++)
        if (is_among(request->targets[i].metric, metrics))
            return true;
    return false;
}

static void put_text(gsel_node *map, const char *key, const char *text, gsel_arena *arena)
{
    if (key && !gsel_node_find(map, key))
        gsel_node_add(map, key, gsel_node_text(text, arena), arena);
}

/* Settings come from --set, or else from the pilot, but for the lengths of its chains. */
static gsel_status describe_method(const gsel_arguments *arguments, const gsel_fit_record *pilot,
                                   gsel_node *entry, gsel_arena *arena, gsel_error *err)
{
    static const char *const lengths[] = {"sweeps", "burn_in", "tolerance", NULL};
    const char *name = gsel_option_text(arguments, "method"), *pair;
    const gsel_method *method;
    gsel_settings known;
    if (gsel_method_find(name ? name : pilot->method, &method, err) ||
        gsel_settings_init(&known, method->settings, arena, err))
        return err->code;
    put_text(entry, "name", method->name, arena);
    for (int use = 0; (pair = gsel_option_use(arguments, "set", use)); use++) {
        int length = (int)strcspn(pair, "=");
        if (!pair[length])
            return gsel_fail(err, GSEL_BAD_INPUT, "--set takes KEY=VALUE, not '%s'", pair);
        gsel_node_add(entry, gsel_arena_printf(arena, "%.*s", length, pair),
                      gsel_node_text(pair + length + 1, arena), arena);
    }
    for (size_t i = 0; strcmp(method->name, pilot->method) == 0 && i < pilot->setting_count; i++)
        if (*pilot->setting_values[i] && !is_among(pilot->setting_names[i], lengths) &&
            gsel_settings_find(&known, pilot->setting_names[i]))
            put_text(entry, pilot->setting_names[i], pilot->setting_values[i], arena);
    if (gsel_settings_find(&known, "tolerance") && gsel_settings_find(&known, "sweeps"))
        put_text(entry, "tolerance", LOOSE_TOLERANCE, arena);
    return gsel_arena_check(arena, err);
}

static gsel_status describe_study(const gsel_arguments *arguments, const gsel_fit_record *pilot,
                                  gsel_power_request *request, gsel_arena *arena, gsel_error *err)
{
    gsel_named_graph *fit = GSEL_NEW(arena, gsel_named_graph, 1);
    if (gsel_arena_check(arena, err) || gsel_fitted_file_read(request->pilot, fit, arena, err))
        return err->code;
    gsel_node *root = gsel_node_new(GSEL_NODE_MAP, arena);
    put_text(root, "weights", needs_weights(request) ? "true" : "false", arena);
    gsel_node *data = gsel_node_add(root, "data", gsel_node_new(GSEL_NODE_MAP, arena), arena);
    put_text(data, "model", "fitted", arena);
    put_text(data, GSEL_FIT_KEY, request->pilot, arena);
    if (strcmp(pilot->weight_scale, GSEL_CORRELATION) == 0)
        put_text(data, "reading", "bidirected", arena);
    gsel_node *sweep = gsel_node_add(root, "sweep", gsel_node_new(GSEL_NODE_MAP, arena), arena);
    request->samples =
        gsel_node_add(sweep, "data.samples", gsel_node_new(GSEL_NODE_LIST, arena), arena);
    request->options = (gsel_study_options){.seed = gsel_option_text(arguments, "seed"),
                                            .needs_methods = true,
                                            .fit = fit,
                                            .tree = root};
    request->first_rows = (int)(pilot->estimate.shape.n / pilot->estimate.shape.q);
    return describe_method(
        arguments, pilot,
        gsel_node_add(root, "methods", gsel_node_new(GSEL_NODE_MAP, arena), arena), arena, err);
}

/* With nothing to find, any number of rows would seem enough. */
static gsel_status check_pilot(const gsel_power_request *request, const gsel_estimate *estimate,
                               gsel_error *err)
{
    for (size_t i = 0; i < gsel_estimate_field_length(estimate, GSEL_EDGE_SELECTED); i++)
        if (estimate->fields[GSEL_EDGE_SELECTED][i] > 0)
            return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "%s selected no edge, so it cannot say how many rows would find one; run a "
                     "study with a graph file of the edges that would matter",
                     request->pilot);
}

static gsel_status conclude(const char *path, gsel_error *err)
{
    gsel_study_results results;
    bool failed = gsel_study_results_open(&results, path, err) ||
                  gsel_power_summary(stdout, &results.power, &results.outline, err) ||
                  gsel_study_remarks(stdout, GSEL_FORMAT_TEXT, &results, err);
    if (!failed && isinf(results.power.values[GSEL_POWER_ROWS]))
        failed = gsel_fail(err, GSEL_NO_FIT,
                           "no number of rows that was tried is sure to reach the target");
    gsel_study_results_close(&results);
    return failed ? err->code : GSEL_OK;
}

static gsel_status run(const gsel_arguments *arguments, gsel_error *err)
{
    int threads = 0;
    if (gsel_option_integer(arguments, "threads", 1, GSEL_MAX_THREADS, &threads, err) != GSEL_OK)
        return err->code;
    gsel_power_request request = {.pilot = arguments->operands[0],
                                  .output = gsel_option_text(arguments, "output"),
                                  .force = gsel_option_given(arguments, "force")};
    gsel_arena arena = {0};
    gsel_fit_record pilot = {0};
    gsel_session session;
    bool failed = gsel_session_start(&session, threads, err) ||
                  read_targets(arguments, &request, &arena, err) ||
                  read_numbers(arguments, &request, err) ||
                  gsel_output_spares(request.output, request.pilot, err) ||
                  gsel_fit_file_read(request.pilot, &pilot, err) ||
                  check_pilot(&request, &pilot.estimate, err) ||
                  describe_study(arguments, &pilot, &request, &arena, err);
    gsel_status status = gsel_team_agree(&session.team, failed ? err->code : GSEL_OK, err);
    if (status == GSEL_OK)
        status = gsel_power_search(&session, &request, err);
    if (status == GSEL_OK && session.team.rank == 0)
        status = conclude(request.output, err);
    gsel_estimate_free(&pilot.estimate);
    gsel_arena_free(&arena);
    return gsel_session_end(&session, status);
}

const gsel_command gsel_power_command = {
    .name = "power",
    .operands = "PILOT.h5",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Find how many rows a study needs, from the fit of a pilot",
    .details =
        "It draws data sets from the pilot's fit, with its selected graph as the truth, and finds "
        "the rows in each group at which the target is met with the given probability. The output "
        "is a study, which `graphsel report` tabulates and graphsel-plot draws.",
    .options = options,
    .run = run,
};
