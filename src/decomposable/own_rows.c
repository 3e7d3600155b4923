/* Redraws one predictor's effects on a block of linked responses, with all of those coefficients
 * integrated out. Where residuals are strongly correlated, each coefficient pins its neighbours',
 * so that one response at a time moves slowly. Only predictors that act are visited, so none may
 * stop acting here. */
#include <string.h>

#include "decomposable/moves.h"
#include "numeric/cholesky.h"

enum { MOST = GSEL_RESPONSE_BLOCK };

typedef struct block {
    gsel_covariate_chain *chain;
    int size, responses[MOST];
    double precision[MOST][MOST];
    /* For the predictor in hand: its coefficients' precision, then their linear term, swept on the
     * members as a regression's rows are. */
    double rows[MOST][MOST + 1];
    bool is_member[MOST];
} block;

/* The nearest responses to a random one, by the precision's nonzero cells. */
static void choose_responses(block *self)
{
    gsel_covariate_chain *chain = self->chain;
    int nodes = chain->model->columns->responses, *list = self->responses;
    list[0] = (int)gsel_rng_below(&chain->state->rng, nodes);
    self->size = 1;
    for (int next = 0; next < self->size; next++)
        for (int v = 0; v < nodes && self->size < MOST; v++) {
            bool is_new = chain->precision[(size_t)list[next] * nodes + v] != 0;
            for (int i = 0; is_new && i < self->size; i++)
                is_new = list[i] != v;
            if (is_new)
                list[self->size++] = v;
        }
}

/* A response's row of the precision times the residuals. */
static double *gradient_of(const block *self, int i)
{
    return self->chain->own.gradients + (size_t)i * self->chain->model->columns->rows;
}

static void take_responses(block *self)
{
    const gsel_reduced_data *columns = self->chain->model->columns;
    for (int i = 0; i < self->size; i++) {
        const double *row =
            self->chain->precision + (size_t)self->responses[i] * columns->responses;
        memset(gradient_of(self, i), 0, columns->rows * sizeof(double));
        for (int u = 0; u < columns->responses; u++)
            if (row[u] != 0)
                gsel_reduced_add(columns, row[u], gsel_own_residual(self->chain, u),
                                 gradient_of(self, i));
        for (int k = 0; k < self->size; k++)
            self->precision[i][k] = row[self->responses[k]];
    }
}

static void flip(block *self, int i)
{
    double *own = self->rows[i], inverse = 1 / own[i], scale = fabs(inverse);
    for (int k = 0; k < self->size; k++) {
        if (k == i)
            continue;
        double *row = self->rows[k], entry = row[i];
        for (int column = 0; column <= self->size; column++)
            row[column] -= entry * inverse * own[column];
        row[i] = entry * scale;
    }
    for (int column = 0; column <= self->size; column++)
        own[column] *= scale;
    own[i] = -inverse;
    self->is_member[i] = !self->is_member[i];
}

static void take_predictor(block *self, int predictor, double *old)
{
    const gsel_covariate_chain *chain = self->chain;
    const gsel_reduced_data *columns = chain->model->columns;
    for (int i = 0; i < self->size; i++)
        old[i] = gsel_own_coefficients(chain, self->responses[i])[predictor];
    for (int i = 0; i < self->size; i++) {
        double *row = self->rows[i];
        row[self->size] = gsel_reduced_dot(columns, gradient_of(self, i),
                                           gsel_reduced_column(columns, predictor));
        for (int k = 0; k < self->size; k++) {
            row[k] = (double)(columns->n - 1) * self->precision[i][k];
            row[self->size] += row[k] * old[k];
        }
        row[i] += 1 / chain->own.slab_variances[self->responses[i]];
        self->is_member[i] = false;
    }
    for (int i = 0; i < self->size; i++)
        if (old[i] != 0)
            flip(self, i);
}

static void draw_members(block *self, int predictor)
{
    gsel_covariate_chain *chain = self->chain;
    int *effect_counts = &chain->own.effect_counts[predictor];
    for (int i = 0; i < self->size; i++) {
        bool member = self->is_member[i];
        int v = self->responses[i], elsewhere = *effect_counts - member;
        if (elsewhere == 0 || chain->own.sizes[v] - member == chain->model->max_predictors)
            continue;
        double pivot = fabs(self->rows[i][i]), entry = self->rows[i][self->size];
        double scale = gsel_further_effect_odds(chain->model, elsewhere) *
                       sqrt((member ? pivot : 1 / pivot) / chain->own.slab_variances[v]);
        double probability = scale / (scale + exp(-entry * entry / pivot / 2));
        if ((gsel_rng_uniform(&chain->state->rng) < probability) == member)
            continue;
        flip(self, i);
        *effect_counts += member ? -1 : 1;
        chain->own.sizes[v] += member ? -1 : 1;
    }
}

static void draw_coefficients(block *self, double *new)
{
    int members[MOST], count = 0;
    double covariance[MOST][MOST], noise[MOST];
    for (int i = 0; i < self->size; i++) {
        new[i] = 0;
        if (!self->is_member[i])
            continue;
        members[count] = i;
        for (int k = 0; k <= count; k++)
            covariance[count][k] = -self->rows[i][members[k]];
        noise[count++] = gsel_rng_normal(&self->chain->state->rng);
    }
    /* The slab's variance keeps this positive definite. */
    gsel_cholesky(covariance[0], count, MOST);
    for (int i = 0; i < count; i++) {
        new[members[i]] = self->rows[members[i]][self->size];
        for (int k = 0; k <= i; k++)
            new[members[i]] += covariance[i][k] * noise[k];
    }
}

static void redraw(block *self, int predictor)
{
    const gsel_reduced_data *columns = self->chain->model->columns;
    const double *x = gsel_reduced_column(columns, predictor);
    double old[MOST], new[MOST];
    take_predictor(self, predictor, old);
    draw_members(self, predictor);
    draw_coefficients(self, new);
    for (int i = 0; i < self->size; i++) {
        int v = self->responses[i];
        double change = 0;
        for (int k = 0; k < self->size; k++)
            change += self->precision[i][k] * (old[k] - new[k]);
        gsel_reduced_add(columns, change, x, gradient_of(self, i));
        if (new[i] != old[i])
            gsel_reduced_add(columns, old[i] - new[i], x, gsel_own_residual(self->chain, v));
        gsel_own_coefficients(self->chain, v)[predictor] = new[i];
    }
}

void gsel_update_own_rows(gsel_covariate_chain *chain)
{
    const gsel_reduced_data *columns = chain->model->columns;
    block self = {.chain = chain};
    for (int covered = 0; covered < columns->responses; covered += MOST) {
        choose_responses(&self);
        if (self.size == 1)
            continue;
        take_responses(&self);
        for (int j = 0; j < columns->predictors; j++)
            if (chain->own.effect_counts[j] > 0)
                redraw(&self, j);
    }
}
