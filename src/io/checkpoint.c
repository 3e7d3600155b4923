#include "io/checkpoint.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <zlib.h>

/* The file is this, the spans' bytes, and a CRC-32 of both. */
typedef struct header {
    char format[32]; /* a sampler's state is laid out for one version */
    gsel_stream identity;
    uint64_t simd, size;
} header;

static const char format[32] = "graphsel checkpoint " GSEL_VERSION;

static uint64_t total_size(const gsel_span *spans, int count)
{
    uint64_t size = 0;
    for (int i = 0; i < count; i++)
        size += spans[i].size;
    return size;
}

static bool is_whole(FILE *file, header *head)
{
    if (fread(head, sizeof *head, 1, file) != 1 || memcmp(head->format, format, sizeof format) != 0)
        return false;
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

gsel_status gsel_checkpoint_open(gsel_checkpoint *checkpoint, const char *output,
                                 const char *identity, bool force, gsel_error *err)
{
    *checkpoint = (gsel_checkpoint){.identity = gsel_stream_named((gsel_stream){{0}}, identity)};
    checkpoint->path = gsel_arena_printf(&checkpoint->arena, "%s.checkpoint", output);
    checkpoint->draft_path = gsel_arena_printf(&checkpoint->arena, "%s.checkpoint.tmp", output);
    if (gsel_arena_check(&checkpoint->arena, err) != GSEL_OK)
        return err->code;
    FILE *file = fopen(checkpoint->path, "rb");
    if (!file)
        return errno == ENOENT ? GSEL_OK
                               : gsel_fail(err, GSEL_IO_FAILED, "cannot read %s: %s",
                                           checkpoint->path, strerror(errno));
    header head = {0};
    bool whole = is_whole(file, &head);
    fclose(file);
    checkpoint->found =
        whole && memcmp(&head.identity, &checkpoint->identity, sizeof head.identity) == 0;
    checkpoint->simd = checkpoint->found ? (gsel_simd)head.simd : GSEL_SIMD_GENERIC;
    if (whole && !checkpoint->found && !force)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "%s holds a different, unfinished fit (other data, method, settings or "
                         "seed); choose another output, or discard it with --force",
                         checkpoint->path);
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
    FILE *file = fopen(checkpoint->draft_path, "wb");
    bool ok = file && put(file, &head, sizeof head, &crc);
    for (int i = 0; i < count; i++)
        ok = ok && put(file, spans[i].bytes, spans[i].size, &crc);
    ok = ok && fwrite(&crc, sizeof crc, 1, file) == 1 && fflush(file) == 0 &&
         fsync(fileno(file)) == 0;
    ok = file && fclose(file) == 0 && ok;
    if (ok && rename(checkpoint->draft_path, checkpoint->path) == 0)
        return GSEL_OK;
    gsel_fail(err, GSEL_IO_FAILED, "cannot write %s: %s", checkpoint->path, strerror(errno));
    unlink(checkpoint->draft_path);
    return err->code;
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
    if (remove && checkpoint->path && checkpoint->draft_path) {
        unlink(checkpoint->path);
        unlink(checkpoint->draft_path);
    }
    gsel_arena_free(&checkpoint->arena);
    *checkpoint = (gsel_checkpoint){0};
}
