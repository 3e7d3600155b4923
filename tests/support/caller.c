#include "support/caller.h"

#include <string.h>

#include "support/check.h"

static bool stop(void *context)
{
    test_caller *self = context;
    return self->questions++ % self->stop_period == 0;
}

static bool open_checkpoint(void *context, bool saving, size_t size)
{
    test_caller *self = context;
    if (saving && !self->checkpoint) {
        self->checkpoint = GSEL_NEW(&self->arena, char, size);
        self->size = size;
    }
    self->saving = saving;
    self->done = 0;
    return self->checkpoint;
}

static void transfer(void *context, void *bytes, size_t size)
{
    test_caller *self = context;
    char *place = self->checkpoint + self->done;
    self->done += size;
    assert_true(self->done <= self->size);
    memcpy(self->saving ? place : bytes, self->saving ? bytes : place, size);
}

static gsel_status close_checkpoint(void *context, gsel_error *err)
{
    test_caller *self = context;
    assert_int_equal(self->done, self->size);
    return gsel_arena_check(&self->arena, err);
}

gsel_monitor test_monitor(test_caller *caller)
{
    return (gsel_monitor){caller, .stop = stop, .open = open_checkpoint, .transfer = transfer,
                          .close = close_checkpoint};
}
