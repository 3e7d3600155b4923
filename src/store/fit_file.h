/* The results file of `graphsel fit`; docs/results-format.md gives the layout. */
#ifndef GSEL_STORE_FIT_FILE_H
#define GSEL_STORE_FIT_FILE_H

#include "fit/method.h"
#include "store/fit_columns.h"

enum { GSEL_FINGERPRINT_SIZE = 33 };

typedef struct gsel_fit_record {
    gsel_estimate estimate;
    const gsel_data *data; /* whose margins are written; NULL in a record that was read */
    bool takes_any_type;   /* as the method does; likewise not read */
    const char *const *names, *const *group_names, *const *covariate_names;
    const char *const *factor_names; /* [estimate.factors] */
    gsel_fit_columns columns;
    int64_t group_rows[GSEL_MAX_GROUPS];
    const char *method, *simd, *weight_scale;
    int revision; /* the method's */
    int seed;
    size_t setting_count;
    const char *setting_names[GSEL_MAX_SETTINGS];
    const char *setting_values[GSEL_MAX_SETTINGS]; /* "" where the method works the value out */
    const char *source;                            /* the data file's name */
    const char *reading; /* what was read, as sentences for the summary, one per line */
    char fingerprint[GSEL_FINGERPRINT_SIZE];
    gsel_stream request; /* the fingerprint's hash before the revision; not stored */
} gsel_fit_record;

/* Describes a fit before it is run, borrowing from the job's data and settings. The fingerprint
 * covers the values, names, method, revision, settings, structure and seed: not the file's bytes or
 * name, the team or the instruction set. The caller fills `source`, `reading`, `columns` and
 * `estimate`. */
gsel_fit_record gsel_fit_record_of(const gsel_method *method, const gsel_job *job, int seed);

/* The fingerprint that a fit yet to be run would have under some revision of its method. */
void gsel_fit_fingerprint(const gsel_fit_record *record, int revision,
                          char fingerprint[GSEL_FINGERPRINT_SIZE]);

/* Replaces `path` in one step, or leaves it alone. */
gsel_status gsel_fit_file_write(const char *path, const gsel_fit_record *record, gsel_error *err);

/* Everything read belongs to record->estimate; free that whatever the status. */
gsel_status gsel_fit_file_read(const char *path, gsel_fit_record *record, gsel_error *err);

#endif
