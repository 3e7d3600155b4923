#include "profile/degenerate.h"

#include <string.h>

#include "base/numeric.h"
#include "base/rng.h"
#include "profile/notes.h"

/* With few rows, variables are collinear by chance. */
enum { SPARE_DF = 5 };
/* Fewer rows could not show an edge. */
enum { LEAST_LATENT_DF = 10 };
static const double EXACTLY = 1e-10;

typedef struct search {
    gsel_sample *sample;
    gsel_estimate *estimate;
    bool *here;              /* [p] */
    double *cross;           /* [p][p] */
    gsel_redundancy *copies; /* [p] */
    const char **labels;     /* [p] */
} search;

static bool is_hardly_observed(const gsel_sample *sample, int level, int a)
{
    const gsel_basis *basis = &sample->levels[level];
    const double *column = sample->job->data->values + a * sample->n + basis->first;
    size_t seen = 0;
    for (size_t row = 0; row < basis->rows; row++)
        seen += !isnan(column[row]);
    return seen < basis->rows && seen < (size_t)basis->rank + 2;
}

/* For a variable whose values are unknown, unlike those of a constant. */
static void lose(gsel_sample *sample, int level, int a)
{
    gsel_sample_silence(sample, level, a);
    sample->unknown[a] |= UINT64_C(1) << level;
}

static void silence_unobserved(gsel_sample *sample)
{
    for (int a = 0; a < sample->p; a++)
        for (int level = 0; level < sample->q; level++)
            if (is_hardly_observed(sample, level, a))
                lose(sample, level, a);
}

static gsel_redundancy find_original(const double *cross, int p, int a)
{
    for (int b = 0; b < a; b++) {
        double product = cross[a * p + b];
        if (product * product > (1 - EXACTLY) * cross[a * p + a] * cross[b * p + b])
            return (gsel_redundancy){b, product > 0 ? 1 : -1};
    }
    return (gsel_redundancy){-1, 0};
}

/* Silences the variables that earlier ones determine over the levels from `first` to `end`, marks
 * them in `here`, and fills copies[p]. */
static void silence_redundant(const search *self, int first, int end, gsel_redundancy *copies)
{
    gsel_sample *sample = self->sample;
    int p = sample->p;
    double df = 0, *cross = self->cross;
    memset(cross, 0, (size_t)p * p * sizeof *cross);
    for (int level = first; level < end; level++) {
        df += gsel_sample_df(sample, level);
        for (int cell = 0; cell < p * p; cell++)
            cross[cell] += gsel_sample_cross(sample, level)[cell];
    }
    for (int a = 0; a < p; a++) {
        copies[a] = df >= SPARE_DF ? find_original(cross, p, a) : (gsel_redundancy){-1, 0};
        self->here[a] = copies[a].original >= 0;
    }
    for (int a = 0; a < p && df >= p + SPARE_DF; a++) {
        double squares = cross[a * p + a];
        self->here[a] |= !gsel_pivot_out(cross, p, a, EXACTLY * squares) && squares > 0;
    }
    for (int a = 0; a < p; a++)
        for (int level = first; self->here[a] && level < end; level++)
            lose(sample, level, a);
}

static void silence_redundant_in_level(const search *self, int level)
{
    const char **names = self->sample->job->data->names;
    gsel_arena *arena = &self->estimate->arena;
    silence_redundant(self, level, level + 1, self->copies);
    for (int a = 0; a < self->sample->p; a++) {
        int original = self->copies[a].original;
        self->labels[a] =
            original < 0 ? names[a]
                         : gsel_arena_printf(arena, "%s (a copy of %s)", names[a], names[original]);
    }
    const char *lead = gsel_arena_printf(
        arena, "Set aside in group %s, being exact copies or sums of earlier columns there",
        self->sample->job->data->group_names[level]);
    if (!arena->failed)
        gsel_note_names(self->labels, self->here, self->sample->p, lead, self->estimate);
}

gsel_status gsel_degenerate_set_aside(gsel_sample *sample, gsel_redundancy *found,
                                      gsel_estimate *estimate, gsel_error *err)
{
    size_t p = sample->p;
    bool undirected = gsel_job_reading(sample->job) == GSEL_UNDIRECTED;
    gsel_arena arena = {0};
    search self = {.sample = sample,
                   .estimate = estimate,
                   .here = GSEL_NEW(&arena, bool, p),
                   .cross = GSEL_NEW(&arena, double, (undirected ? p * p : 0)),
                   .copies = GSEL_NEW(&arena, gsel_redundancy, p),
                   .labels = GSEL_NEW(&arena, const char *, p)};
    gsel_status status = gsel_arena_check(&arena, err);
    if (status == GSEL_OK)
        silence_unobserved(sample);
    if (status == GSEL_OK && undirected) {
        silence_redundant(&self, 0, sample->q, found);
        gsel_note_names(sample->job->data->names, self.here, sample->p,
                        "Set aside, being exact copies or sums of earlier columns (a copy keeps "
                        "one edge, to its original)",
                        estimate);
        for (int level = 0; sample->q > 1 && level < sample->q; level++)
            silence_redundant_in_level(&self, level);
    }
    gsel_arena_free(&arena);
    return status;
}

static bool can_be_latent(const gsel_sample *sample, int level, int a)
{
    bool varies = false;
    for (int x = 0; x < sample->q; x++)
        varies |= gsel_sample_varies(sample, x, a);
    return varies && gsel_sample_is_unknown(sample, level, a) &&
           gsel_sample_df(sample, level) >= LEAST_LATENT_DF;
}

void gsel_degenerate_make_latent(gsel_sample *sample)
{
    gsel_rng rng = gsel_rng_start(gsel_stream_named(sample->job->stream, "latent"));
    bool any = false;
    for (int level = 0; level < sample->q; level++) {
        const gsel_basis *basis = &sample->levels[level];
        for (int a = 0; a < sample->p; a++) {
            if (!can_be_latent(sample, level, a))
                continue;
            double *residuals = sample->residuals + a * sample->n + basis->first;
            for (size_t row = 0; row < basis->rows; row++)
                residuals[row] = gsel_rng_normal(&rng);
            gsel_basis_remove(basis, sample->job->simd, residuals);
            any = true;
        }
    }
    if (any)
        gsel_sample_multiply(sample);
}

void gsel_degenerate_silence_latent(gsel_sample *sample)
{
    for (int a = 0; a < sample->p; a++)
        for (int level = 0; level < sample->q; level++)
            if (gsel_sample_is_unknown(sample, level, a))
                gsel_sample_silence(sample, level, a);
}
