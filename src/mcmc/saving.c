#include "mcmc/saving.h"

#include "base/numeric.h"

enum { PIECE_BYTES = 1 << 20 };

typedef struct passage {
    const gsel_saved_run *run;
    const gsel_team *team;
    const gsel_monitor *monitor;
    bool saving;
    char *piece;
} passage;

/* Moves up to PIECE_BYTES between the checkpoint and `bytes` on the rank that holds them. */
static void move_piece(const passage *self, int holder, char *bytes, size_t size)
{
    const gsel_team *team = self->team;
    char *place = team->rank == holder ? bytes : self->piece;
    if (self->saving)
        gsel_team_pass(team, holder, 0, place, size);
    if (team->rank == 0)
        self->monitor->transfer(self->monitor->context, place, size);
    if (!self->saving)
        gsel_team_pass(team, 0, holder, place, size);
}

static void move(const passage *self, int holder, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE_BYTES)
        move_piece(self, holder, (char *)bytes + done, GSEL_MIN(size - done, PIECE_BYTES));
}

static void move_common(const passage *self, void *bytes, size_t size)
{
    move(self, 0, bytes, size);
    if (!self->saving)
        gsel_team_broadcast(self->team, 0, bytes, size);
}

static void move_averages(const passage *self, int holder)
{
    gsel_averages *averages = self->run->averages;
    size_t total = self->run->sweeper->sampler->probabilities;
    size_t size = gsel_averages_packed_size(averages), most = PIECE_BYTES / size;
    size_t end = gsel_team_first(self->team, total, holder + 1);
    bool holds = self->team->rank == holder;
    for (size_t first = gsel_team_first(self->team, total, holder); first < end; first += most) {
        size_t count = GSEL_MIN(most, end - first);
        for (size_t i = 0; holds && self->saving && i < count; i++)
            gsel_averages_pack(averages, first + i, self->piece + i * size);
        move_piece(self, holder, self->piece, count * size);
        for (size_t i = 0; holds && !self->saving && i < count; i++)
            gsel_averages_unpack(averages, first + i, self->piece + i * size);
    }
}

static void move_all(const passage *self)
{
    const gsel_saved_run *run = self->run;
    const gsel_sampler *sampler = run->sweeper->sampler;
    move_common(self, run->history, run->history_size);
    move_common(self, &run->averages->totals, sizeof run->averages->totals);
    for (int rank = 0; rank < self->team->ranks; rank++)
        move_averages(self, rank);
    for (const gsel_state *state = sampler->states; state < sampler->states + sampler->state_count;
         state++)
        for (size_t item = 0; item < state->items; item++)
            move(self, gsel_sweeper_holder(run->sweeper, state, item), gsel_state_item(state, item),
                 state->item_size);
    if (!self->saving)
        gsel_sweeper_share(run->sweeper);
}

static size_t total_size(const gsel_saved_run *run)
{
    const gsel_sampler *sampler = run->sweeper->sampler;
    size_t size = run->history_size + sizeof run->averages->totals +
                  sampler->probabilities * gsel_averages_packed_size(run->averages);
    for (int i = 0; i < sampler->state_count; i++)
        size += sampler->states[i].items * sampler->states[i].item_size;
    return size;
}

static gsel_status pass_through(const gsel_saved_run *run, bool saving, gsel_error *err)
{
    const gsel_job *job = run->sweeper->sampler->job;
    const gsel_monitor *monitor = &job->monitor;
    gsel_arena arena = {0};
    passage self = {run, &job->team, monitor, saving, GSEL_NEW(&arena, char, PIECE_BYTES)};
    gsel_status status = gsel_team_agree(self.team, gsel_arena_check(&arena, err), err);
    bool root = self.team->rank == 0;
    int64_t opened = status == GSEL_OK && root && monitor->open &&
                     monitor->open(monitor->context, saving, total_size(run));
    gsel_team_sum(self.team, &opened, 1);
    if (opened) {
        move_all(&self);
        status =
            gsel_team_agree(self.team, root ? monitor->close(monitor->context, err) : GSEL_OK, err);
    }
    gsel_arena_free(&arena);
    return status;
}

gsel_status gsel_run_save(const gsel_saved_run *run, gsel_error *err)
{
    return pass_through(run, true, err);
}

gsel_status gsel_run_load(const gsel_saved_run *run, gsel_error *err)
{
    return pass_through(run, false, err);
}
