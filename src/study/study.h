/* A study file, checked in full. Its designs, arms and tasks are numbered (see outline.h) and made
 * on demand. Once loaded, a study may be used from several threads. */
#ifndef GSEL_STUDY_STUDY_H
#define GSEL_STUDY_STUDY_H

#include <pthread.h>

#include "external/generator.h"
#include "fit/method.h"
#include "simulate/simulator.h"
#include "study/document.h"
#include "study/outline.h"

/* Reads a fit's file into the arena, as its selected graph and its model. Leaves file->name NULL.
 */
typedef gsel_status gsel_fitted_reader(const char *path, gsel_named_graph *file, gsel_arena *arena,
                                       gsel_error *err);

typedef struct gsel_study_options {
    const char *seed, *replicates; /* as typed on the command line; NULL keeps the file's */
    const char *encoding;          /* of the graph files; NULL for UTF-8 */
    bool needs_methods;
    bool shows_output;            /* of outside programs */
    gsel_monitor monitor;         /* for the runs of an outside generator that loading needs */
    gsel_fitted_reader *read_fit; /* for `model: fitted` */
    const gsel_named_graph *fit;  /* or that fit, if it has been read already */
    const gsel_node *tree;        /* the study, if no file holds it; the path then only names it */
} gsel_study_options;

/* The values of one swept key, parsed. */
typedef struct gsel_swept_values {
    int setting; /* position among its owner's settings */
    gsel_value *values;
} gsel_swept_values;

typedef struct gsel_study_method {
    const gsel_method *method;
    gsel_settings settings;
    gsel_program *program; /* NULL for a method of our own */
} gsel_study_method;

/* SPRNG is slow to start a stream and keeps memory for each, so every root is made once. */
typedef struct gsel_study_roots {
    pthread_mutex_t lock;
    bool *made;
    gsel_stream *streams;
} gsel_study_roots;

typedef struct gsel_study {
    gsel_outline outline;
    bool wants_weights;
    const gsel_simulator *simulator;
    gsel_generator *generator; /* NULL for a model of our own */
    bool repeats_data;         /* it gave the same data for two seeds */
    gsel_settings data;
    gsel_study_method *methods;
    gsel_swept_values *swept; /* [outline.key_count] */
    /* The paths of the study file, graph files and scripts, ending with NULL. */
    const char **inputs;
    struct gsel_structure *structures; /* methods' graph files, in their data's order */
    gsel_study_roots *roots;
    gsel_arena arena;
} gsel_study;

/* Reports every mistake at once, each with file, line and remedy. Free the study in any case. */
gsel_status gsel_study_load(gsel_study *study, const char *path, const gsel_study_options *options,
                            gsel_error *err);

/* Recovers the settings of a study from its outline, for gsel_study_keys and gsel_study_arm; it
 * cannot be run. A setting that the outline lacks takes its preset, and a graph file's path is its
 * name by contents. What this build cannot take is bad input. Free the study in any case. */
gsel_status gsel_study_restore(gsel_study *study, const gsel_outline *outline, gsel_error *err);

void gsel_study_free(gsel_study *study);

/* One data set. The caller frees both outputs whatever the status. They last until this
 * thread's next draw. `job` may be NULL; its monitor is used, and it gets the stream that fits of
 * these data start from. */
gsel_status gsel_study_draw(const gsel_study *study, size_t design, int replicate,
                            gsel_truth *truth, gsel_data *data, gsel_job *job, gsel_error *err);

/* The position of the setting that chooses a graph's reading; -1 if there is none. */
int gsel_settings_reading(const gsel_settings *settings);

/* Gives a method that has a reading, and has not set it, that of the data. */
void gsel_settings_follow_reading(gsel_settings *settings, const gsel_settings *data_keys);

/* The arm's method, with the swept settings and the data's reading in place. */
gsel_study_method gsel_study_arm(const gsel_study *study, size_t arm);

/* The data keys of a design, with the swept ones in place. */
gsel_settings gsel_study_keys(const gsel_study *study, size_t design);

/* The design as its simulator sees it; borrows `keys`, which come from gsel_study_keys. */
gsel_design gsel_study_design(const gsel_study *study, size_t design, const gsel_settings *keys);

/* A graph file that the arm's settings name, in the order of its data; NULL if `path` is. */
const gsel_graph *gsel_study_structure(const gsel_study *study, size_t arm, const char *path);

/* Roughly what one task needs, with the drawing of its data. */
gsel_cost gsel_study_cost(const gsel_study *study, size_t arm);

#endif
