#include "mcmc/chains.h"

#include <omp.h>

#include "base/numeric.h"
#include "mcmc/pace.h"
#include "mcmc/saving.h"
#include "mcmc/stopping.h"

/* Tuning, as in docs/maths/errors-and-stopping.md. None of it changes a posterior. */
enum { DEFAULT_BATCH = 16, DEFAULT_STAY = 16, FEWEST_BATCHES = 5 };
static const double DEFAULT_TOLERANCE = 0.01;
static const double LEAST_MOVE = 0.2;   /* in tolerances */
static const double SLOW_VARIANCE = 20; /* N times the squared error, above which a run escalates */
enum { FIRST_ESCALATION = 1000 };

/* For progress alone. */
static const double POLL_SECONDS = 0.1, USUAL_SWEEPS = 600;
static const double NEXT_BATCH = 1.2, MARGIN = 1.4; /* for the confirming batch, and for noise */

enum { MAX_BATCHES = 128 }; /* more than 10^9 sweeps need */
enum { VALUES_PER_MESSAGE = 1 << 16 };

/* The part of a run that a checkpoint holds, besides the averages and the sampler's states. */
typedef struct history {
    int64_t age, kept;    /* `kept` counts whole batches */
    int64_t escalated_at; /* an age, or 0 */
    int batches, settled_in_a_row;
    gsel_standing strict, loose; /* the probabilities without and with leeway */
    double batch_ends[MAX_BATCHES];
    double trace[][MAX_BATCHES]; /* by chain */
} history;

typedef struct run {
    const gsel_sampler *sampler;
    const gsel_job *job;
    bool fixed_length;
    int64_t burn_in, least_sweeps, most_sweeps;
    double tolerance;
    gsel_sweeper sweeper;
    gsel_averages averages;
    history *history;
    gsel_saved_run saved;
    gsel_pace pace;
    gsel_standing *standings; /* one for each rank */
    double *message;
} run;

double gsel_chains_expected_sweeps(const gsel_settings *settings, double burn_in, double usual)
{
    int chains = gsel_chains_count(settings);
    double tolerance = gsel_settings_number(settings, "tolerance");
    double ratio = DEFAULT_TOLERANCE / tolerance;
    double least = gsel_stopping_least_sweeps(DEFAULT_STAY, chains, tolerance);
    double kept = fmax(usual * ratio * ratio, fmax(least, FEWEST_BATCHES * DEFAULT_BATCH));
    return chains * (gsel_settings_number_or(settings, "burn_in", burn_in) +
                     gsel_settings_number_or(settings, "sweeps", kept));
}

static size_t edge_count(const run *self)
{
    return self->job->data->shape.q * gsel_pairs(self->job->data->shape.p);
}

static int64_t least_batch(const run *self)
{
    return GSEL_MAX(self->sampler->least_batch, DEFAULT_BATCH);
}

static int64_t batch_end(const run *self)
{
    int64_t least = least_batch(self), kept = self->history->kept;
    int64_t end = kept + gsel_batch_length(least, kept);
    return end + least > self->most_sweeps ? self->most_sweeps : end;
}

static void take_sums(void *context, int chain, const int64_t *sums)
{
    run *self = context;
    history *past = self->history;
    gsel_averages *averages = &self->averages;
    int64_t length = batch_end(self) - past->kept, edges = 0;
    gsel_averages_add(averages, chain, sums, past->kept, length);

    double per_sweep = 1 / (double)length;
    for (size_t i = averages->first, end = GSEL_MIN(averages->end, edge_count(self)); i < end; i++)
        edges += (int64_t)((double)sums[i - averages->first] * per_sweep);
    gsel_team_sum(&self->job->team, &edges, 1);
    past->trace[chain][past->batches] = gsel_unfixed(edges) / self->job->data->shape.q;
}

static gsel_standing standing_of(const run *self, size_t first, size_t end, double tolerance)
{
    return gsel_standing_of(&self->averages, first, end, tolerance, &self->job->team,
                            self->standings);
}

static void close_batch(run *self)
{
    history *past = self->history;
    gsel_sweeper_collect(&self->sweeper, take_sums, self);
    past->kept = batch_end(self);
    past->batch_ends[past->batches++] = (double)past->kept;

    double leeway = self->sampler->leeway;
    size_t count = self->sampler->probabilities, strict = leeway ? edge_count(self) : count;
    past->strict = standing_of(self, 0, strict, self->tolerance);
    past->loose = standing_of(self, strict, count, fmax(leeway, 1) * self->tolerance);
    bool settled =
        gsel_standing_is_settled(&past->strict) && past->loose.max_mcse < past->loose.tolerance;
    past->settled_in_a_row = settled ? past->settled_in_a_row + 1 : 0;
}

static bool converged(const run *self)
{
    const history *past = self->history;
    return past->settled_in_a_row > 0 && past->batches >= FEWEST_BATCHES &&
           past->kept >= self->least_sweeps;
}

/* A run that stopped the first time that it looked settled would stop when its errors happened to
 * be underestimated, so one more batch must confirm it. */
static bool finished(const run *self)
{
    return self->history->kept == self->most_sweeps ||
           (!self->fixed_length && converged(self) && self->history->settled_in_a_row > 1);
}

/* Roughly how many kept sweeps convergence takes, if the cap were no limit. */
static double sweeps_needed(const run *self)
{
    const history *past = self->history;
    double strictness = DEFAULT_TOLERANCE / self->tolerance;
    double needed = USUAL_SWEEPS * strictness * strictness;
    if (past->batches > 1) {
        double loose = past->loose.max_mcse / past->loose.tolerance;
        double shortfall = fmax(gsel_standing_shortfall(&past->strict), loose * loose);
        needed = (double)past->kept *
                 (past->settled_in_a_row ? 1 : MARGIN * fmax(shortfall, NEXT_BATCH));
    }
    return ceil(
        fmax(needed, (double)GSEL_MAX(self->least_sweeps, FEWEST_BATCHES * least_batch(self))));
}

static double final_age(const run *self)
{
    double kept =
        self->fixed_length ? INFINITY : fmax(sweeps_needed(self), (double)batch_end(self));
    return (double)self->sweeper.burn_in + fmin(kept, (double)self->most_sweeps);
}

static void set_length(run *self)
{
    const gsel_sampler *sampler = self->sampler;
    self->sweeper.burn_in = self->history->escalated_at + self->burn_in;
    self->sweeper.escalated = self->history->escalated_at > 0;
    double given = gsel_settings_number(self->job->settings, "sweeps");
    double stay = (double)(sampler->longest_stay ? sampler->longest_stay : DEFAULT_STAY);
    double least = gsel_stopping_least_sweeps(stay, sampler->chains, self->tolerance);
    /* Errors fall as the root of the length, so a stricter tolerance earns a higher cap. */
    double strictness = fmax(DEFAULT_TOLERANCE / self->tolerance, 1);
    int64_t usual = self->sweeper.escalated ? sampler->escalation.max_sweeps : sampler->max_sweeps;
    double cap = fmax((double)usual * strictness * strictness, least);
    self->fixed_length = !isnan(given);
    self->least_sweeps = (int64_t)fmin(least, GSEL_MOST_SWEEPS);
    self->most_sweeps = (int64_t)(self->fixed_length ? given : fmin(cap, GSEL_MOST_SWEEPS));
}

/* A run of a given length escalates only in its first half. */
static void escalate_if_slow(run *self)
{
    history *past = self->history;
    size_t watched = self->sampler->escalation.watched;
    if (watched == 0 || past->escalated_at > 0 || past->kept < FIRST_ESCALATION ||
        converged(self) || (self->fixed_length && 2 * past->kept > self->most_sweeps))
        return;
    double error = standing_of(self, 0, watched, self->tolerance).max_mcse;
    if (error * error * self->averages.totals.sweeps <= SLOW_VARIANCE)
        return;
    *past = (history){.age = past->age, .escalated_at = past->age};
    gsel_averages_clear(&self->averages);
    set_length(self);
}

static void show_progress(const run *self, double fraction)
{
    const gsel_monitor *monitor = &self->job->monitor;
    if (self->job->team.rank == 0 && monitor->progress)
        monitor->progress(monitor->context, fraction);
}

/* Saves or stops if the caller on any rank says so. */
static gsel_status poll_monitor(run *self, gsel_error *err)
{
    const gsel_monitor *monitor = &self->job->monitor;
    const gsel_team *team = &self->job->team;
    enum { STOP, DUE, VOTES };
    int64_t votes[VOTES] = {
        [STOP] = monitor->stop && monitor->stop(monitor->context),
        [DUE] =
            team->rank == 0 && monitor->checkpoint_due && monitor->checkpoint_due(monitor->context),
    };
    gsel_team_sum(team, votes, VOTES);
    if ((votes[STOP] || votes[DUE]) && gsel_run_save(&self->saved, err))
        return err->code;
    return votes[STOP] ? gsel_fail(err, GSEL_STOPPED, "stopped on request") : GSEL_OK;
}

static gsel_status sample(run *self, gsel_error *err)
{
    history *past = self->history;
    double seconds = GSEL_MAX(self->sampler->sweep_seconds, 1e-6) * self->sampler->chains;
    int64_t between_polls = 1 + (int64_t)(POLL_SECONDS / seconds);
    if (gsel_run_load(&self->saved, err))
        return err->code;
    set_length(self);
    self->pace = gsel_pace_start(omp_get_wtime(), (double)past->age, final_age(self));
    show_progress(self, self->pace.first_fraction);
    for (;;) {
        int64_t boundary = self->sweeper.burn_in + batch_end(self);
        int64_t end = GSEL_MIN(boundary, past->age + between_polls);
        gsel_sweeper_run(&self->sweeper, past->age, end);
        past->age = end;
        if (end == boundary) {
            close_batch(self);
            if (finished(self))
                return GSEL_OK;
            escalate_if_slow(self);
        }
        show_progress(
            self, gsel_pace_fraction(&self->pace, omp_get_wtime(), (double)end, final_age(self)));
        if (poll_monitor(self, err))
            return err->code;
    }
}

static void report_diagnostics(const run *self, gsel_estimate *estimate)
{
    const history *past = self->history;
    double spread_ratio = self->sampler->chains > 1 ? past->strict.max_spread_ratio : NAN;
    const gsel_scalar diagnostics[] = {
        {.name = "converged", converged(self)},
        {.name = "spread_ratio", spread_ratio},
        {.name = "rhat", spread_ratio}, /* its released name */
        {.name = "max_mcse", self->averages.totals.weight > 0 ? past->strict.max_mcse : NAN},
        {.name = "sweeps", (double)past->kept},
        {.name = "sweeps_needed", converged(self) ? (double)past->kept : sweeps_needed(self)},
        {.name = "burn_in", (double)self->sweeper.burn_in},
        {.name = "chains", self->sampler->chains},
        {.name = "hit_cap", !self->fixed_length && !converged(self)},
    };
    for (size_t i = 0; i < GSEL_COUNT(diagnostics); i++)
        gsel_estimate_set_scalar(estimate, GSEL_DIAGNOSTICS, diagnostics[i].name,
                                 diagnostics[i].value);
}

/* Fills a field on rank 0 with the means, or the errors, of the probabilities from `start` on. */
static void fill_field(const run *self, gsel_estimate *estimate, gsel_field field, size_t start)
{
    const gsel_team *team = &self->job->team;
    size_t total = self->sampler->probabilities;
    size_t stop = start + gsel_estimate_field_length(estimate, field);
    for (int rank = 0; rank < team->ranks; rank++) {
        size_t first = GSEL_MAX(gsel_team_first(team, total, rank), start);
        size_t end = GSEL_MIN(gsel_team_first(team, total, rank + 1), stop);
        for (; first < end; first += VALUES_PER_MESSAGE) {
            size_t count = GSEL_MIN(end - first, VALUES_PER_MESSAGE);
            double *values =
                team->rank == 0 ? estimate->fields[field] + (first - start) : self->message;
            for (size_t i = 0; team->rank == rank && i < count; i++) {
                gsel_accuracy one = gsel_averages_accuracy(&self->averages, first + i);
                values[i] = field == GSEL_EDGE_MCSE ? one.mcse : one.mean;
            }
            gsel_team_pass(team, rank, 0, values, count * sizeof *values);
        }
    }
}

static void add_fields(const run *self, gsel_estimate *estimate)
{
    const history *past = self->history;
    int points = estimate->trace_points = past->batches;
    estimate->chains = self->sampler->chains;
    for (int i = 0; i < self->sampler->tracked_count; i++)
        gsel_estimate_add(estimate, self->sampler->tracked[i]);
    gsel_estimate_add(estimate, GSEL_EDGE_MCSE);
    gsel_estimate_add(estimate, GSEL_EDGE_SELECTED);
    double *trace = gsel_estimate_add(estimate, GSEL_TRACE_EDGES);
    double *sweep = gsel_estimate_add(estimate, GSEL_TRACE_SWEEP);
    for (int point = 0; point < points && !estimate->arena.failed; point++) {
        sweep[point] = past->batch_ends[point];
        for (int chain = 0; chain < estimate->chains; chain++)
            trace[chain * points + point] = past->trace[chain][point];
    }
}

static gsel_status report(const run *self, gsel_estimate *estimate, gsel_error *err)
{
    const gsel_sampler *sampler = self->sampler;
    const gsel_team *team = &self->job->team;
    report_diagnostics(self, estimate);
    if (team->rank == 0)
        add_fields(self, estimate);
    if (gsel_team_agree(team, gsel_arena_check(&estimate->arena, err), err))
        return err->code;

    size_t start = 0;
    for (int i = 0; i < sampler->tracked_count; i++) {
        fill_field(self, estimate, sampler->tracked[i], start);
        start += gsel_estimate_field_length(estimate, sampler->tracked[i]);
    }
    fill_field(self, estimate, GSEL_EDGE_MCSE, 0);
    gsel_sweeper_bring_to_root(&self->sweeper);
    if (team->rank == 0)
        gsel_estimate_select(estimate, GSEL_EDGE_PROBABILITY, GSEL_EDGE_SELECTED);
    return GSEL_OK;
}

gsel_status gsel_chains_run(const gsel_sampler *sampler, gsel_status ready, gsel_estimate *estimate,
                            gsel_error *err)
{
    const gsel_job *job = sampler->job;
    double tolerance = gsel_settings_number(job->settings, "tolerance");
    int64_t burn_in = (int64_t)gsel_settings_number_or(job->settings, "burn_in", sampler->burn_in);
    size_t history_size = sizeof(history) + sampler->chains * sizeof(double[MAX_BATCHES]);
    gsel_arena arena = {0};
    run self = {
        .sampler = sampler,
        .job = job,
        .burn_in = burn_in,
        .tolerance = tolerance,
        .sweeper = gsel_sweeper_new(sampler, burn_in, &arena),
        .averages = gsel_averages_new(&job->team, sampler->probabilities, sampler->chains,
                                      LEAST_MOVE * tolerance, &arena),
        .history = gsel_arena_alloc(&arena, 1, history_size),
        .standings = GSEL_NEW(&arena, gsel_standing, job->team.ranks),
        .message = job->team.rank > 0 ? GSEL_NEW(&arena, double, VALUES_PER_MESSAGE) : NULL,
    };
    self.saved = (gsel_saved_run){&self.sweeper, &self.averages, self.history, history_size};

    gsel_status status = ready == GSEL_OK ? gsel_arena_check(&arena, err) : ready;
    status = gsel_team_agree(&job->team, status, err);
    if (status == GSEL_OK)
        status = sample(&self, err);
    if (status == GSEL_OK)
        status = report(&self, estimate, err);
    gsel_arena_free(&arena);
    return status;
}
