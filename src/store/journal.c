#include "store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <zlib.h>

#include "base/numeric.h"
#include "store/output.h"

typedef struct frame {
    uint64_t size, crc;
} frame;

typedef struct first_record {
    char format[24];
    gsel_stream identity;
} first_record;

static const char format_1[24] = "graphsel journal 1", format[24] = "graphsel journal 2";

typedef struct entry {
    size_t offset, size;
    size_t earlier; /* as `latest` counts */
} entry;

const char *gsel_journal_path(const char *output, gsel_arena *arena)
{
    return gsel_output_path(output, ".journal", arena);
}

gsel_stream gsel_journal_identity(const gsel_outline *outline, const char *simd)
{
    gsel_stream identity = gsel_stream_named((gsel_stream){{0}}, outline->resolved);
    for (int metric = 0; metric < outline->metric_count; metric++)
        identity = gsel_stream_named(identity, outline->metric_names[metric]);
    identity = gsel_stream_numbered(identity, (uint64_t)outline->shard);
    identity = gsel_stream_numbered(identity, (uint64_t)outline->shards);
    return gsel_stream_named(identity, simd);
}

static frame frame_of(const void *bytes, size_t size)
{
    return (frame){size, crc32_z(0, bytes, size)};
}

/* Returns where the record starts. */
static size_t begin_frame(gsel_bytes *out)
{
    gsel_bytes_extend(out, sizeof(frame));
    return out->size;
}

static void end_frame(gsel_bytes *out, size_t start)
{
    if (out->failed)
        return;
    frame head = frame_of(out->data + start, out->size - start);
    memcpy(out->data + start - sizeof head, &head, sizeof head);
}

void gsel_journal_frame(gsel_bytes *out, const gsel_outline *outline, const gsel_tally *tally)
{
    size_t start = begin_frame(out);
    gsel_record_put(out, outline, tally);
    end_frame(out, start);
}

static gsel_status cannot(const char *verb, const char *path, gsel_error *err)
{
    return gsel_fail(err, GSEL_IO_FAILED, "cannot %s %s: %s", verb, path, strerror(errno));
}

static gsel_status write_heading(const gsel_journal *journal, gsel_stream identity,
                                 const gsel_outline *outline, gsel_error *err)
{
    first_record first = {.identity = identity};
    memcpy(first.format, format, sizeof format);
    gsel_bytes frames = {0};
    size_t start = begin_frame(&frames);
    gsel_bytes_put(&frames, &first, sizeof first);
    end_frame(&frames, start);
    start = begin_frame(&frames);
    gsel_record_put_names(&frames, outline);
    end_frame(&frames, start);
    gsel_status status = frames.failed
                             ? gsel_fail(err, GSEL_NO_MEMORY, "out of memory")
                             : gsel_journal_append(journal, frames.data, frames.size, err);
    gsel_bytes_free(&frames);
    return status;
}

gsel_status gsel_journal_open(gsel_journal *journal, const char *path, gsel_stream identity,
                              const gsel_outline *outline, size_t sound_size, gsel_error *err)
{
    *journal = (gsel_journal){.file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)};
    if (journal->file < 0)
        return cannot("write", path, err);
    journal->path = path;
    if (ftruncate(journal->file, (off_t)sound_size) != 0)
        return cannot("write", path, err);
    return sound_size > 0 ? GSEL_OK : write_heading(journal, identity, outline, err);
}

gsel_status gsel_journal_append(const gsel_journal *journal, const void *frames, size_t size,
                                gsel_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(journal->file, (const char *)frames + done, size - done);
        if (written < 0)
            return cannot("write", journal->path, err);
        done += (size_t)written;
    }
    return GSEL_OK;
}

gsel_status gsel_journal_sync(const gsel_journal *journal, gsel_error *err)
{
    return fdatasync(journal->file) == 0 ? GSEL_OK : cannot("write", journal->path, err);
}

void gsel_journal_close(gsel_journal *journal)
{
    if (journal->path)
        close(journal->file);
    *journal = (gsel_journal){0};
}

static bool read_record(gsel_journal_reader *reader, size_t size)
{
    reader->record.size = 0;
    return gsel_bytes_extend(&reader->record, size) &&
           fread(reader->record.data, size, 1, reader->file) == 1;
}

/* Reads the next record if it is whole and ends within `file_size`. */
static bool read_next(gsel_journal_reader *reader, size_t file_size)
{
    frame head;
    size_t start = reader->sound_size + sizeof head;
    if (start > file_size || fread(&head, sizeof head, 1, reader->file) != 1 ||
        head.size > file_size - start || !read_record(reader, head.size) ||
        frame_of(reader->record.data, head.size).crc != head.crc)
        return false;
    reader->sound_size = start + head.size;
    return true;
}

/* A record that could not be read for such a cause is not a torn one, and must not be cut off. */
static gsel_status check_reader(const gsel_journal_reader *reader, gsel_error *err)
{
    if (reader->record.failed || reader->entries.failed || reader->names.failed)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    return ferror(reader->file) ? cannot("read", reader->path, err) : GSEL_OK;
}

/* False if the first records are not whole. A journal of an unknown format keeps an identity of
 * zero, and so is foreign. */
static bool read_heading(gsel_journal_reader *reader, size_t file_size)
{
    first_record first;
    if (!read_next(reader, GSEL_MIN(file_size, sizeof(frame) + sizeof first)) ||
        reader->record.size != sizeof first)
        return false;
    memcpy(&first, reader->record.data, sizeof first);
    bool has_names = memcmp(first.format, format, sizeof format) == 0;
    if (has_names || memcmp(first.format, format_1, sizeof format_1) == 0)
        reader->identity = first.identity;
    if (!has_names)
        return true;
    if (!read_next(reader, file_size))
        return false;
    gsel_bytes_put(&reader->names, reader->record.data, reader->record.size);
    return !reader->names.failed;
}

gsel_status gsel_journal_reader_open(gsel_journal_reader *reader, const char *path, gsel_error *err)
{
    *reader = (gsel_journal_reader){.path = path, .file = fopen(path, "rbe")};
    if (!reader->file)
        return errno == ENOENT || errno == ENOTDIR ? GSEL_OK : cannot("read", path, err);
    struct stat about;
    if (fstat(fileno(reader->file), &about) != 0)
        return cannot("read", path, err);
    if (read_heading(reader, (size_t)about.st_size))
        return GSEL_OK;
    gsel_status status = check_reader(reader, err);
    gsel_journal_reader_close(reader);
    return status;
}

bool gsel_journal_is_foreign(const gsel_journal_reader *reader, gsel_stream identity)
{
    return reader->file && memcmp(&reader->identity, &identity, sizeof identity) != 0;
}

bool gsel_journal_accepts(const gsel_journal_reader *reader, const gsel_outline *outline)
{
    if (!reader->file)
        return true;
    gsel_bytes names = {0};
    gsel_record_put_names(&names, outline);
    bool same = !names.failed && names.size == reader->names.size &&
                memcmp(names.data, reader->names.data, names.size) == 0;
    gsel_bytes_free(&names);
    return same;
}

static gsel_status find_layout(gsel_journal_reader *reader, const gsel_outline *outline,
                               gsel_error *err)
{
    gsel_bytes *names = &reader->names;
    if (names->size == 0) {
        names = &reader->record;
        names->size = 0;
        gsel_record_put_format_1_names(names, outline);
    }
    if (check_reader(reader, err) != GSEL_OK)
        return err->code;
    if (gsel_record_layout_read(&reader->layout, gsel_cursor_of(names), outline, &reader->arena,
                                err))
        return gsel_fail_at(err, "%s", reader->path);
    return GSEL_OK;
}

gsel_status gsel_journal_scan(gsel_journal_reader *reader, const gsel_outline *outline,
                              gsel_ledger *ledger, gsel_error *err)
{
    if (!reader->file)
        return GSEL_OK;
    if (find_layout(reader, outline, err) != GSEL_OK)
        return err->code;
    struct stat about;
    reader->latest = calloc(outline->arms, sizeof *reader->latest);
    if (!reader->latest || fstat(fileno(reader->file), &about) != 0)
        return cannot("read", reader->path, err);
    while (read_next(reader, (size_t)about.st_size)) {
        gsel_record record;
        if (!gsel_record_open(&record, outline, gsel_cursor_of(&reader->record)) ||
            !gsel_ledger_enter(ledger, record.tasks, record.status))
            continue;
        size_t *latest = &reader->latest[record.tasks.arm], size = reader->record.size;
        gsel_bytes_put(&reader->entries, &(entry){reader->sound_size - size, size, *latest},
                       sizeof(entry));
        *latest = reader->entries.size / sizeof(entry);
    }
    return check_reader(reader, err);
}

gsel_status gsel_journal_add_arm(gsel_journal_reader *reader, const gsel_outline *outline,
                                 gsel_store depth, gsel_tally *tally, gsel_error *err)
{
    const entry *entries = (const entry *)reader->entries.data;
    for (size_t at = reader->latest ? reader->latest[tally->arm] : 0; at > 0;
         at = entries[at - 1].earlier) {
        gsel_record record;
        if (fseeko(reader->file, (off_t)entries[at - 1].offset, SEEK_SET) == 0 &&
            read_record(reader, entries[at - 1].size) &&
            gsel_record_open(&record, outline, gsel_cursor_of(&reader->record)) &&
            gsel_record_add(record, &reader->layout, outline, depth, tally))
            continue;
        if (check_reader(reader, err) || gsel_arena_check(&tally->arena, err))
            return err->code;
        return gsel_fail(err, GSEL_IO_FAILED, "%s changed while it was being read", reader->path);
    }
    return GSEL_OK;
}

void gsel_journal_reader_close(gsel_journal_reader *reader)
{
    if (reader->file)
        fclose(reader->file);
    free(reader->latest);
    gsel_bytes_free(&reader->entries);
    gsel_bytes_free(&reader->record);
    gsel_bytes_free(&reader->names);
    gsel_arena_free(&reader->arena);
    *reader = (gsel_journal_reader){0};
}
