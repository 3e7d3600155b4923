#include "mcmc/chains.h"

#include "base/numeric.h"
#include "mcmc/averages.h"
#include "mcmc/sweeps.h"

/* Tuning, for (1) and (8) of docs/maths/errors-and-stopping.md. None of it changes a posterior. */
enum { DEFAULT_BATCH = 16, FEWEST_BATCHES = 5 };
static const double DEFAULT_TOLERANCE = 0.01, USUAL_EXCESS_RATIO = 0.01, MOST_RATIO = 1.1;

enum { MAX_BATCHES = 128 }; /* more than 10^9 sweeps need */
static const double POLL_SECONDS = 0.1;

/* The part of a run that a checkpoint holds, besides the averages and the sampler's states. */
typedef struct history {
    int64_t age, kept; /* `kept` counts whole batches */
    int batches;
    gsel_accuracy accuracy;
    double loose_mcse; /* of the probabilities that have leeway */
    double batch_ends[MAX_BATCHES];
} history;

typedef struct run {
    const gsel_sampler *sampler;
    const gsel_job *job;
    bool fixed_length;
    int64_t most_sweeps;
    double tolerance;
    gsel_sweeper sweeper;
    gsel_averages averages;
    history history;
    double *trace; /* [chains][MAX_BATCHES] */
    int64_t *sums;
} run;

double gsel_chains_expected_sweeps(const gsel_settings *settings, double burn_in, double usual)
{
    double ratio = DEFAULT_TOLERANCE / gsel_settings_number(settings, "tolerance");
    double kept = GSEL_MAX(usual * ratio * ratio, FEWEST_BATCHES * DEFAULT_BATCH);
    return gsel_chains_count(settings) * (gsel_settings_number_or(settings, "burn_in", burn_in) +
                                          gsel_settings_number_or(settings, "sweeps", kept));
}

static size_t edge_count(const run *self)
{
    return self->job->data->shape.q * gsel_pairs(self->job->data->shape.p);
}

static int64_t batch_end(const run *self)
{
    int64_t least = GSEL_MAX(self->sampler->least_batch, DEFAULT_BATCH), kept = self->history.kept;
    int64_t end = kept + gsel_batch_length(least, kept);
    return end + least > self->most_sweeps ? self->most_sweeps : end;
}

static void close_batch(run *self)
{
    history *past = &self->history;
    int64_t end = batch_end(self), length = end - past->kept;
    for (int chain = 0; chain < self->sweeper.chains; chain++) {
        gsel_sweeper_collect(&self->sweeper, chain, self->sums);
        gsel_averages_add(&self->averages, chain, self->sums, past->kept, length);
        double edges = 0;
        for (size_t i = 0, count = edge_count(self); i < count; i++)
            edges += gsel_unfixed(self->sums[i]);
        self->trace[chain * MAX_BATCHES + past->batches] =
            edges / (double)(length * self->job->data->shape.q);
    }
    size_t count = self->averages.count, strict = self->sampler->leeway ? edge_count(self) : count;
    past->accuracy = gsel_averages_accuracy(&self->averages, 0, strict);
    past->loose_mcse = gsel_averages_accuracy(&self->averages, strict, count).max_mcse;
    past->batch_ends[past->batches++] = (double)end;
    past->kept = end;
}

/* (8) */
static bool converged(const run *self)
{
    double looseness = GSEL_MAX(self->tolerance / DEFAULT_TOLERANCE, 1);
    double largest_ratio = GSEL_MIN(1 + USUAL_EXCESS_RATIO * looseness * looseness, MOST_RATIO);
    const history *past = &self->history;
    return past->batches >= FEWEST_BATCHES && past->accuracy.max_mcse < self->tolerance &&
           past->loose_mcse <= self->sampler->leeway * self->tolerance &&
           !(past->accuracy.spread_ratio > largest_ratio);
}

static bool finished(const run *self)
{
    return self->history.kept == self->most_sweeps || (!self->fixed_length && converged(self));
}

static double fraction_done(const run *self)
{
    const history *past = &self->history;
    double ratio = past->accuracy.max_mcse / self->tolerance, needed = (double)self->most_sweeps;
    if (!self->fixed_length) {
        double guess = past->batches > 1 ? (double)past->kept * ratio * ratio : 500;
        needed = GSEL_MIN(needed, GSEL_MAX(guess, (double)batch_end(self)));
    }
    return (double)past->age / ((double)self->sweeper.burn_in + needed);
}

enum { MAX_SPANS = GSEL_MAX_STATES + 3 };

static int list_spans(run *self, gsel_span *spans)
{
    int count = 0;
    spans[count++] = (gsel_span){&self->history, sizeof self->history};
    spans[count++] = (gsel_span){self->trace, sizeof(double) * MAX_BATCHES * self->sweeper.chains};
    spans[count++] = self->averages.memory;
    for (int i = 0; i < self->sampler->state_count; i++) {
        const gsel_state *state = &self->sampler->states[i];
        spans[count++] = (gsel_span){state->bytes, state->items * state->item_size};
    }
    return count;
}

static gsel_status resume(run *self, gsel_error *err)
{
    const gsel_monitor *monitor = &self->job->monitor;
    const gsel_team *team = &self->job->team;
    gsel_span spans[MAX_SPANS];
    int count = list_spans(self, spans);
    bool found = false;
    gsel_status status = GSEL_OK;
    if (team->rank == 0 && monitor->load)
        status = monitor->load(monitor->context, spans, count, &found, err);
    status = gsel_team_agree(team, status, err);
    gsel_team_broadcast(team, 0, &found, sizeof found);
    if (status != GSEL_OK || !found)
        return status;
    for (int i = 0; i < count; i++)
        gsel_team_broadcast(team, 0, spans[i].bytes, spans[i].size);
    return GSEL_OK;
}

/* Reports progress, and saves or stops if the caller on any rank says so. */
static gsel_status poll_monitor(run *self, gsel_error *err)
{
    const gsel_monitor *monitor = &self->job->monitor;
    const gsel_team *team = &self->job->team;
    bool root = team->rank == 0, saves = root && monitor->save;
    if (root && monitor->progress)
        monitor->progress(monitor->context, fraction_done(self));

    enum { STOP, DUE, CAN_SAVE, VOTES };
    int64_t votes[VOTES] = {
        [STOP] = monitor->stop && monitor->stop(monitor->context),
        [DUE] = saves && monitor->checkpoint_due && monitor->checkpoint_due(monitor->context),
        [CAN_SAVE] = saves,
    };
    gsel_team_sum(team, votes, VOTES);

    gsel_status status = GSEL_OK;
    if (votes[CAN_SAVE] && (votes[STOP] || votes[DUE])) {
        gsel_span spans[MAX_SPANS];
        gsel_sweeper_gather(&self->sweeper);
        if (saves)
            status = monitor->save(monitor->context, spans, list_spans(self, spans), err);
        status = gsel_team_agree(team, status, err);
    }
    if (status == GSEL_OK && votes[STOP])
        status = gsel_fail(err, GSEL_STOPPED, "stopped on request");
    return status;
}

static gsel_status sample(run *self, gsel_error *err)
{
    double seconds = GSEL_MAX(self->sampler->sweep_seconds, 1e-6) * self->sweeper.chains;
    int64_t between_polls = 1 + (int64_t)(POLL_SECONDS / seconds);
    gsel_status status = resume(self, err);
    while (status == GSEL_OK) {
        int64_t boundary = self->sweeper.burn_in + batch_end(self);
        int64_t end = GSEL_MIN(boundary, self->history.age + between_polls);
        gsel_sweeper_run(&self->sweeper, self->history.age, end);
        self->history.age = end;
        if (end == boundary) {
            close_batch(self);
            if (finished(self))
                break;
        }
        status = poll_monitor(self, err);
    }
    return status;
}

static void report_diagnostics(const run *self, gsel_estimate *estimate)
{
    const history *past = &self->history;
    const gsel_scalar diagnostics[] = {
        {.name = "converged", converged(self)},
        {.name = "spread_ratio", past->accuracy.spread_ratio},
        {.name = "rhat", past->accuracy.spread_ratio}, /* its released name */
        {.name = "max_mcse", past->accuracy.max_mcse},
        {.name = "sweeps", (double)past->kept},
        {.name = "burn_in", (double)self->sweeper.burn_in},
        {.name = "chains", self->sweeper.chains},
        {.name = "hit_cap", !self->fixed_length && !converged(self)},
    };
    for (size_t i = 0; i < GSEL_COUNT(diagnostics); i++)
        gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, diagnostics[i].name,
                                 diagnostics[i].value);
}

static void report_means(const run *self, gsel_estimate *estimate)
{
    const double *means = self->averages.means;
    for (int i = 0; i < self->sampler->tracked_count; i++) {
        gsel_field field = self->sampler->tracked[i];
        double *probabilities = gsel_estimate_add(estimate, field);
        size_t length = gsel_estimate_field_length(estimate, field);
        for (size_t at = 0; probabilities && at < length; at++)
            probabilities[at] = GSEL_MIN(GSEL_MAX(means[at], 0), 1); /* against rounding */
        means += length;
    }
}

static gsel_status report(const run *self, gsel_estimate *estimate, gsel_error *err)
{
    int points = estimate->trace_points = self->history.batches;
    estimate->chains = self->sweeper.chains;
    report_means(self, estimate);
    double *mcse = gsel_estimate_add(estimate, GSEL_EDGE_MCSE);
    double *trace = gsel_estimate_add(estimate, GSEL_TRACE_EDGES);
    double *sweep = gsel_estimate_add(estimate, GSEL_TRACE_SWEEP);
    if (gsel_arena_check(&estimate->arena, err) != GSEL_OK)
        return err->code;

    for (size_t i = 0, edges = edge_count(self); i < edges; i++)
        mcse[i] = gsel_averages_mcse(&self->averages, i);
    for (int point = 0; point < points; point++) {
        sweep[point] = self->history.batch_ends[point];
        for (int chain = 0; chain < estimate->chains; chain++)
            trace[chain * points + point] = self->trace[chain * MAX_BATCHES + point];
    }
    report_diagnostics(self, estimate);
    gsel_estimate_select(estimate, GSEL_EDGE_PROBABILITY, GSEL_EDGE_SELECTED);
    return gsel_arena_check(&estimate->arena, err);
}

gsel_status gsel_chains_run(const gsel_sampler *sampler, gsel_status ready, gsel_estimate *estimate,
                            gsel_error *err)
{
    const gsel_job *job = sampler->job;
    const gsel_settings *settings = job->settings;
    int chains = sampler->chains;
    int64_t burn_in = (int64_t)gsel_settings_number_or(settings, "burn_in", sampler->burn_in);
    gsel_arena arena = {0};
    run self = {
        .sampler = sampler,
        .job = job,
        .fixed_length = !isnan(gsel_settings_number(settings, "sweeps")),
        .most_sweeps = (int64_t)gsel_settings_number_or(settings, "sweeps", sampler->max_sweeps),
        .tolerance = gsel_settings_number(settings, "tolerance"),
        .sweeper = gsel_sweeper_new(sampler, burn_in, &arena),
        .averages = gsel_averages_new(sampler->probabilities, chains, &arena),
        .trace = GSEL_NEW(&arena, double, (size_t)chains *MAX_BATCHES),
        .sums = GSEL_NEW(&arena, int64_t, sampler->probabilities),
    };
    /* Errors fall as the root of the length, so a stricter tolerance earns a higher cap. */
    double strictness = DEFAULT_TOLERANCE / self.tolerance;
    if (!self.fixed_length && strictness > 1)
        self.most_sweeps = (int64_t)fmin(1e9, (double)self.most_sweeps * strictness * strictness);

    gsel_status status = ready == GSEL_OK ? gsel_arena_check(&arena, err) : ready;
    status = gsel_team_agree(&job->team, status, err);
    if (status == GSEL_OK)
        status = sample(&self, err);
    if (status == GSEL_OK) {
        gsel_sweeper_gather(&self.sweeper);
        status = gsel_team_agree(&job->team, report(&self, estimate, err), err);
    }
    gsel_arena_free(&arena);
    return status;
}
