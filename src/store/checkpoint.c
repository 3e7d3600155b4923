#include "store/checkpoint.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <zlib.h>

#include "base/numeric.h"

/* The file is this, the run's bytes, and a CRC-32 of both. */
typedef struct header {
    char format[32]; /* a sampler's state is laid out for one version */
    gsel_stream identity;
    uint64_t simd, size;
} header;

#define SIGNATURE "graphsel checkpoint "
static const char format[32] = SIGNATURE GSEL_VERSION;

static bool rest_is_whole(FILE *file, const header *head)
{
    uint32_t stored, crc = crc32_z(0, (const Bytef *)head, sizeof *head);
    Bytef block[1 << 16];
    for (uint64_t left = head->size, got; left > 0; left -= got) {
        got = fread(block, 1, left < sizeof block ? left : sizeof block, file);
        if (got == 0)
            return false;
        crc = crc32_z(crc, block, got);
    }
    return fread(&stored, sizeof stored, 1, file) == 1 && stored == crc &&
           head->simd <= GSEL_SIMD_AVX512;
}

typedef enum finding { THIS_FIT, DAMAGED, OTHER_FIT, OTHER_VERSION, OTHER_FILE } finding;

static finding examine(FILE *file, const gsel_stream *identity, header *head)
{
    size_t size = fread(head, 1, sizeof *head, file);
    if (strncmp(head->format, SIGNATURE, GSEL_MIN(size, strlen(SIGNATURE))) != 0)
        return OTHER_FILE;
    if (size < sizeof *head || !rest_is_whole(file, head))
        return DAMAGED;
    if (memcmp(head->format, format, sizeof format) != 0)
        return OTHER_VERSION;
    return memcmp(&head->identity, identity, sizeof *identity) == 0 ? THIS_FIT : OTHER_FIT;
}

gsel_status gsel_checkpoint_open(gsel_checkpoint *checkpoint, const char *output,
                                 const char *identity, bool force, gsel_error *err)
{
    static const char *const reasons[] = {
        [DAMAGED] = "is damaged",
        [OTHER_FIT] =
            "holds a different, unfinished fit (data, method, revision, settings or seed)",
        [OTHER_VERSION] = "holds an unfinished fit of another version of graphsel",
        [OTHER_FILE] = "is damaged, or is not a checkpoint"};
    *checkpoint = (gsel_checkpoint){.output = output,
                                    .identity = gsel_stream_named((gsel_stream){{0}}, identity)};
    checkpoint->path = gsel_output_path(output, ".checkpoint", &checkpoint->arena);
    if (gsel_arena_check(&checkpoint->arena, err) != GSEL_OK)
        return err->code;
    FILE *file = fopen(checkpoint->path, "rb");
    if (!file && errno == ENOENT)
        return GSEL_OK;
    header head = {0};
    finding what = file ? examine(file, &checkpoint->identity, &head) : OTHER_FILE;
    int problem = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (problem)
        return gsel_fail(err, GSEL_IO_FAILED, "cannot read %s: %s", checkpoint->path,
                         strerror(problem));
    if (what != THIS_FIT && what != DAMAGED && !force)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s %s; choose another output, or discard it with --force",
                         checkpoint->path, reasons[what]);
    checkpoint->found = what == THIS_FIT;
    checkpoint->passed_over = reasons[what];
    checkpoint->simd = checkpoint->found ? (gsel_simd)head.simd : GSEL_SIMD_GENERIC;
    return GSEL_OK;
}

static void require(gsel_checkpoint *checkpoint, bool succeeded)
{
    if (succeeded || checkpoint->passage.failed)
        return;
    checkpoint->passage.failed = true;
    checkpoint->passage.problem = errno;
}

void gsel_checkpoint_begin(gsel_checkpoint *checkpoint, bool saving, size_t size)
{
    memset(&checkpoint->passage, 0, sizeof checkpoint->passage);
    checkpoint->passage.saving = saving;
    if (!saving)
        checkpoint->passage.file = fopen(checkpoint->path, "rb");
    else if (gsel_draft_begin(&checkpoint->passage.draft, checkpoint->output, ".checkpoint",
                              &checkpoint->passage.arena))
        checkpoint->passage.file = fopen(checkpoint->passage.draft.path, "wb");
    require(checkpoint, checkpoint->passage.file);

    header head = {.identity = checkpoint->identity, .simd = checkpoint->simd, .size = size};
    memcpy(head.format, format, sizeof format);
    gsel_checkpoint_transfer(checkpoint, &head, sizeof head);
    require(checkpoint, head.size == size);
}

void gsel_checkpoint_transfer(gsel_checkpoint *checkpoint, void *bytes, size_t size)
{
    if (checkpoint->passage.failed || size == 0)
        return;
    if (checkpoint->passage.saving) {
        checkpoint->passage.crc = crc32_z(checkpoint->passage.crc, bytes, size);
        require(checkpoint, fwrite(bytes, size, 1, checkpoint->passage.file) == 1);
    } else {
        require(checkpoint, fread(bytes, size, 1, checkpoint->passage.file) == 1);
    }
}

gsel_status gsel_checkpoint_end(gsel_checkpoint *checkpoint, gsel_error *err)
{
    uint32_t crc = checkpoint->passage.crc;
    gsel_checkpoint_transfer(checkpoint, &crc, sizeof crc);
    if (checkpoint->passage.file)
        require(checkpoint, fclose(checkpoint->passage.file) == 0);
    if (checkpoint->passage.saving)
        require(checkpoint,
                gsel_draft_end(&checkpoint->passage.draft, !checkpoint->passage.failed));
    gsel_arena_free(&checkpoint->passage.arena);
    if (!checkpoint->passage.failed)
        return GSEL_OK;
    if (checkpoint->passage.saving)
        return gsel_fail(err, GSEL_IO_FAILED, "cannot write %s: %s", checkpoint->path,
                         strerror(checkpoint->passage.problem));
    return gsel_fail(err, GSEL_IO_FAILED,
                     "%s does not fit this build's sampler; remove it to start again",
                     checkpoint->path);
}

void gsel_checkpoint_close(gsel_checkpoint *checkpoint, bool remove)
{
    if (remove && checkpoint->path) {
        unlink(checkpoint->path);
        const char *draft = gsel_arena_printf(&checkpoint->arena, "%s.tmp", checkpoint->path);
        if (draft) /* which a kill may have left */
            unlink(draft);
    }
    gsel_arena_free(&checkpoint->arena);
    *checkpoint = (gsel_checkpoint){0};
}
