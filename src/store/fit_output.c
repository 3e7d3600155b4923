#include "store/fit_output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/output.h"

static gsel_status keep_other_revision(gsel_fit_output *output, const char *path, gsel_error *err)
{
    gsel_fit_record *stored = &output->stored;
    gsel_arena *arena = &stored->estimate.arena;
    char ending[32];
    snprintf(ending, sizeof ending, ".revision-%d", stored->revision);
    const char *file = gsel_output_path(path, "", arena);
    const char *kept = gsel_output_path(path, ending, arena);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    /* A fit that was stopped has made the link already. */
    if (!gsel_is_same_file(file, kept) && link(file, kept) != 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s holds this fit by revision %d of %s, which cannot be kept as %s: %s.",
                         path, stored->revision, stored->method, kept, strerror(errno));
    output->kept_as = kept;
    return GSEL_OK;
}

static gsel_status compare(gsel_fit_output *output, const char *path, const gsel_fit_record *wanted,
                           gsel_error *err)
{
    const gsel_fit_record *stored = &output->stored;
    char fingerprint[GSEL_FINGERPRINT_SIZE];
    gsel_fit_fingerprint(wanted, stored->revision, fingerprint);
    if (strcmp(stored->fingerprint, fingerprint) != 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s holds a different fit: other data, method, settings or seed.", path);
    output->is_finished = stored->revision == wanted->revision;
    return output->is_finished ? GSEL_OK : keep_other_revision(output, path, err);
}

gsel_status gsel_fit_output_claim(gsel_fit_output *output, const char *path,
                                  const gsel_fit_record *wanted, gsel_error *err)
{
    struct stat file;
    if (stat(path, &file) == 0 ? file.st_size == 0 : errno == ENOENT)
        return GSEL_OK;
    if (gsel_fit_file_read(path, &output->stored, err) || compare(output, path, wanted, err))
        return gsel_fail_also(err, GSEL_BAD_INPUT,
                              "Choose another output, or give --force to replace it.");
    return GSEL_OK;
}
