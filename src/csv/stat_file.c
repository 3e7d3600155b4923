#include "csv/stat_file.h"

#include <math.h>
#include <readstat.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "csv/datum.h"
#include "csv/field.h"

typedef readstat_error_t file_parser(readstat_parser_t *parser, const char *path, void *context);

/* ReadStat takes the end of a Stata file for the end of its labels, wherever it comes. So its reads
 * are watched: a whole file ends only where the length of a further set would stand. Its handler of
 * reads has no room for a context of ours. */
static _Thread_local struct {
    readstat_read_handler read;
    bool is_cut;
} watch;

static ssize_t read_watched(void *buffer, size_t size, void *input)
{
    ssize_t got = watch.read(buffer, size, input);
    watch.is_cut |= got != (ssize_t)size && !(got == 0 && size <= sizeof(int32_t));
    return got;
}

static readstat_error_t parse_whole_dta(readstat_parser_t *parser, const char *path, void *context)
{
    watch.read = parser->io->read;
    watch.is_cut = false;
    readstat_set_read_handler(parser, read_watched);
    readstat_error_t outcome = readstat_parse_dta(parser, path, context);
    return outcome == READSTAT_OK && watch.is_cut ? READSTAT_ERROR_READ : outcome;
}

static const struct {
    const char *program;
    file_parser *parse;
} READERS[] = {
    [GSEL_FORMAT_SPSS] = {"SPSS", readstat_parse_sav},
    [GSEL_FORMAT_SPSS_PORTABLE] = {"SPSS", readstat_parse_por},
    [GSEL_FORMAT_STATA] = {"Stata", parse_whole_dta},
    [GSEL_FORMAT_SAS] = {"SAS", readstat_parse_sas7bdat},
    [GSEL_FORMAT_SAS_TRANSPORT] = {"SAS", readstat_parse_xport},
};

typedef struct conversion {
    gsel_file_format format;
    FILE *out;
    gsel_codebook *codebook;
    gsel_arena *arena;
    int columns;
    long stated_cases; /* negative if the file does not say */
    size_t cells;

    /* Stata stores its labels after the cases, so columns and sets meet by name. */
    gsel_name_index set_names;
    gsel_value_label **lists;
    gsel_label_set *sets;
} conversion;

/* The shortest spelling that reads back as the same float, so that Stata's 0.1 stays 0.1. */
static double widen(float value)
{
    enum { FEWEST_DIGITS = 6, MOST_DIGITS = 9 };
    char text[GSEL_NUMBER_SIZE];
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS && value != rintf(value); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            return strtod(text, NULL);
    }
    return value;
}

static bool is_text(readstat_value_t value)
{
    return readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING;
}

static double number_of(readstat_value_t value)
{
    if (is_text(value))
        return NAN;
    return readstat_value_type(value) == READSTAT_TYPE_FLOAT ? widen(readstat_float_value(value))
                                                             : readstat_double_value(value);
}

static const char *spell(readstat_value_t value, char text[GSEL_NUMBER_SIZE])
{
    if (is_text(value))
        return readstat_string_value(value) ? readstat_string_value(value) : "";
    double number = number_of(value) + 0.0;
    const char *spelling = gsel_full_precision(number, text);
    if (number == rint(number) || !gsel_datum_parse(spelling).may_be_grouped)
        return spelling;
    /* A fourth decimal shows that the point in 1.234 does not set off thousands. */
    return gsel_decimal_write(number, 4, text);
}

/* Line ends become spaces, so that a line of the table stays a case. */
static void write_text(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', out);
        putc_unlocked(*text == '\n' || *text == '\r' ? ' ' : *text, out);
    }
    putc_unlocked('"', out);
}

static const char *trimmed_copy(const char *text, gsel_arena *arena)
{
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return gsel_arena_printf(arena, "%.*s", (int)length, text);
}

/* SAS's format SEXF8. is the catalog's SEXF; no name there ends in a digit. */
static const char *without_width(const char *format, gsel_arena *arena)
{
    size_t length = strlen(format);
    while (length > 0 && strchr("0123456789.", format[length - 1]))
        length--;
    return gsel_arena_printf(arena, "%.*s", (int)length, format);
}

static int take_metadata(readstat_metadata_t *metadata, void *context)
{
    ((conversion *)context)->stated_cases = readstat_get_row_count(metadata);
    return READSTAT_HANDLER_OK;
}

static int take_variable(int index, readstat_variable_t *variable, const char *set_name,
                         void *context)
{
    (void)index;
    conversion *state = context;
    if (state->columns++ == GSEL_MAX_COLUMNS)
        return READSTAT_HANDLER_ABORT;
    if (state->columns > 1)
        putc_unlocked(',', state->out);
    const char *name = readstat_variable_get_name(variable);
    write_text(state->out, name ? name : "");
    if (set_name && state->format == GSEL_FORMAT_SAS)
        set_name = without_width(set_name, state->arena);
    int set = set_name && *set_name ? gsel_name_index_add(&state->set_names, set_name) : -1;
    state->codebook->columns[state->columns - 1] = (gsel_codebook_entry){
        .set = set >= 0 ? &state->sets[set] : NULL,
        .is_ordinal = readstat_variable_get_measure(variable) == READSTAT_MEASURE_ORDINAL};
    return READSTAT_HANDLER_OK;
}

static int take_weight(readstat_variable_t *variable, void *context)
{
    conversion *state = context;
    if (readstat_variable_get_name(variable))
        state->codebook->weight = trimmed_copy(readstat_variable_get_name(variable), state->arena);
    return READSTAT_HANDLER_OK;
}

static int take_value(int row, readstat_variable_t *variable, readstat_value_t value, void *context)
{
    (void)row;
    conversion *state = context;
    if (state->columns == 0)
        return READSTAT_HANDLER_ABORT;
    putc_unlocked(state->cells++ % state->columns == 0 ? '\n' : ',', state->out);
    char text[GSEL_NUMBER_SIZE];
    if (readstat_value_is_tagged_missing(value) ||
        readstat_value_is_defined_missing(value, variable))
        state->codebook->declared_missing +=
            !readstat_value_is_system_missing(value) || readstat_value_is_tagged_missing(value);
    else if (is_text(value))
        write_text(state->out, spell(value, text));
    else if (!readstat_value_is_system_missing(value))
        fputs_unlocked(spell(value, text), state->out);
    return READSTAT_HANDLER_OK;
}

static int take_label(const char *set_name, readstat_value_t code, const char *label, void *context)
{
    conversion *state = context;
    if (!set_name || !label || readstat_value_is_tagged_missing(code) ||
        readstat_value_is_system_missing(code))
        return READSTAT_HANDLER_OK;
    int set = gsel_name_index_add(&state->set_names, set_name);
    gsel_value_label *item = GSEL_NEW(state->arena, gsel_value_label, 1);
    if (set < 0 || !item)
        return READSTAT_HANDLER_ABORT;
    char text[GSEL_NUMBER_SIZE];
    *item = (gsel_value_label){.code = trimmed_copy(spell(code, text), state->arena),
                               .label = trimmed_copy(label, state->arena),
                               .number = number_of(code),
                               .next = state->lists[set]};
    state->lists[set] = item;
    return READSTAT_HANDLER_OK;
}

static gsel_status parse(conversion *state, file_parser *parse_file, const char *path,
                         const char *encoding, gsel_error *err)
{
    readstat_parser_t *parser = readstat_parser_init();
    if (!parser)
        return gsel_fail(err, GSEL_NO_MEMORY, "out of memory");
    readstat_set_metadata_handler(parser, take_metadata);
    readstat_set_variable_handler(parser, take_variable);
    readstat_set_fweight_handler(parser, take_weight);
    readstat_set_value_handler(parser, take_value);
    readstat_set_value_label_handler(parser, take_label);
    if (encoding)
        readstat_set_file_character_encoding(parser, encoding);
    readstat_error_t outcome = parse_file(parser, path, state);
    readstat_parser_free(parser);

    if (gsel_arena_check(state->arena, err) != GSEL_OK)
        return err->code;
    if (state->columns > GSEL_MAX_COLUMNS)
        return gsel_fail(err, GSEL_BAD_INPUT, "has over %d columns, which is the limit",
                         GSEL_MAX_COLUMNS);
    if (outcome == READSTAT_ERROR_CONVERT_BAD_STRING ||
        outcome == READSTAT_ERROR_UNSUPPORTED_CHARSET)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "is damaged, or its text is not in the encoding that %s; name the right "
                         "one, as in --encoding windows-1252",
                         encoding ? "was given" : "it states");
    if (outcome != READSTAT_OK)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "is a damaged or incomplete %s file (ReadStat says: %s); copy it again, "
                         "or save it from %s as CSV",
                         state->codebook->program, readstat_error_message(outcome),
                         state->codebook->program);
    return GSEL_OK;
}

static gsel_status check_complete(const conversion *state, gsel_error *err)
{
    long cases = state->columns ? (long)(state->cells / state->columns) : 0;
    if (state->columns == 0 || state->cells % state->columns != 0 || cases < state->stated_cases)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "is a damaged or incomplete %s file, which ends after %ld cases; copy it "
                         "again",
                         state->codebook->program, cases);
    return GSEL_OK;
}

/* A transport file does not count its cases, so ReadStat would take a cut one for whole, and a
 * second table for more cases of the first. */
static gsel_status check_transport(const char *path, gsel_error *err)
{
    enum { RECORD_BYTES = 80 };
    static const char table_start[] = "HEADER RECORD*******MEMB";
    FILE *file = fopen(path, "rb");
    if (!file)
        return gsel_fail(err, GSEL_BAD_INPUT, "cannot be read: %m");
    char record[RECORD_BYTES];
    size_t size;
    int tables = 0;
    while ((size = fread(record, 1, RECORD_BYTES, file)) == RECORD_BYTES)
        tables += memcmp(record, table_start, strlen(table_start)) == 0;
    fclose(file);
    if (size > 0)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "is a damaged or incomplete SAS file, which ends within a record; copy it "
                         "again");
    if (tables > 1)
        return gsel_fail(err, GSEL_BAD_INPUT, "holds %d tables; save one of them alone", tables);
    return GSEL_OK;
}

/* SAS keeps labels in a file of their own: NAME.sas7bcat, or else the folder's formats.sas7bcat. */
static const char *find_catalog(const char *path, gsel_arena *arena)
{
    const char *name = basename(path), *suffix = strrchr(name, '.');
    const char *own = gsel_arena_printf(
        arena, "%.*s.sas7bcat", (int)(suffix ? (size_t)(suffix - path) : strlen(path)), path);
    const char *common = gsel_arena_printf(arena, "%.*sformats.sas7bcat", (int)(name - path), path);
    if (own && access(own, F_OK) == 0)
        return own;
    return common && access(common, F_OK) == 0 ? common : NULL;
}

gsel_status gsel_stat_file_convert(const char *path, gsel_file_format format, const char *encoding,
                                   FILE *out, gsel_codebook *codebook, gsel_arena *arena,
                                   gsel_error *err)
{
    *codebook = (gsel_codebook){.program = READERS[format].program,
                                .columns = GSEL_NEW(arena, gsel_codebook_entry, GSEL_MAX_COLUMNS)};
    conversion state = {.format = format,
                        .out = out,
                        .codebook = codebook,
                        .arena = arena,
                        .set_names = gsel_name_index_new(GSEL_MAX_COLUMNS, arena),
                        .lists = GSEL_NEW(arena, gsel_value_label *, GSEL_MAX_COLUMNS),
                        .sets = GSEL_NEW(arena, gsel_label_set, GSEL_MAX_COLUMNS)};
    if (gsel_arena_check(arena, err) ||
        (format == GSEL_FORMAT_SAS_TRANSPORT && check_transport(path, err)) ||
        parse(&state, READERS[format].parse, path, encoding, err) || check_complete(&state, err))
        return err->code;
    putc_unlocked('\n', out);

    if (format == GSEL_FORMAT_SAS && state.set_names.count > 0)
        codebook->catalog = find_catalog(path, arena);
    if (codebook->catalog &&
        parse(&state, readstat_parse_sas7bcat, codebook->catalog, encoding, err))
        return gsel_fail_at(err, "its labels in %s", codebook->catalog);
    for (int set = 0; set < state.set_names.count; set++)
        state.sets[set] = gsel_label_set_new(state.lists[set], arena);
    return gsel_arena_check(arena, err);
}
