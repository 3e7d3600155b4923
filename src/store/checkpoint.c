#include "store/checkpoint.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <zlib.h>

#include "base/numeric.h"
#include "store/output.h"

/* The file is this, the spans' bytes, and a CRC-32 of both. */
typedef struct header {
    char format[32]; /* a sampler's state is laid out for one version */
    gsel_stream identity;
    uint64_t simd, size;
} header;

#define SIGNATURE "graphsel checkpoint "
static const char format[32] = SIGNATURE GSEL_VERSION;

static uint64_t total_size(const gsel_span *spans, int count)
{
    uint64_t size = 0;
    for (int i = 0; i < count; i++)
        size += spans[i].size;
    return size;
}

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

static bool put(FILE *file, const void *bytes, size_t size, uint32_t *crc)
{
    if (size == 0)
        return true;
    *crc = crc32_z(*crc, bytes, size);
    return fwrite(bytes, size, 1, file) == 1;
}

gsel_status gsel_checkpoint_save(const gsel_checkpoint *checkpoint, const gsel_span *spans,
                                 int count, gsel_error *err)
{
    header head = {.identity = checkpoint->identity,
                   .simd = checkpoint->simd,
                   .size = total_size(spans, count)};
    memcpy(head.format, format, sizeof format);
    uint32_t crc = 0;
    gsel_arena arena = {0};
    gsel_draft draft;
    bool begun = gsel_draft_begin(&draft, checkpoint->output, ".checkpoint", &arena);
    FILE *file = begun ? fopen(draft.path, "wb") : NULL;
    bool ok = file && put(file, &head, sizeof head, &crc);
    for (int i = 0; i < count; i++)
        ok = ok && put(file, spans[i].bytes, spans[i].size, &crc);
    ok = ok && fwrite(&crc, sizeof crc, 1, file) == 1;
    ok = gsel_draft_end(&draft, file && fclose(file) == 0 && ok);
    if (!ok)
        gsel_fail(err, GSEL_IO_FAILED, "cannot write %s: %s", checkpoint->path, strerror(errno));
    gsel_arena_free(&arena);
    return ok ? GSEL_OK : err->code;
}

gsel_status gsel_checkpoint_load(const gsel_checkpoint *checkpoint, const gsel_span *spans,
                                 int count, gsel_error *err)
{
    header head;
    FILE *file = fopen(checkpoint->path, "rb");
    bool ok =
        file && fread(&head, sizeof head, 1, file) == 1 && head.size == total_size(spans, count);
    for (int i = 0; i < count; i++)
        ok = ok && (spans[i].size == 0 || fread(spans[i].bytes, spans[i].size, 1, file) == 1);
    if (file)
        fclose(file);
    return ok ? GSEL_OK
              : gsel_fail(err, GSEL_IO_FAILED,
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
