/* What the steps of loading a study share. */
#ifndef GSEL_STUDY_LOADING_H
#define GSEL_STUDY_LOADING_H

#include <string.h>

#include "study/document.h"
#include "study/study.h"

enum { GSEL_MAX_STUDY_GRAPHS = 10000 };

/* Where the data keys, or one method's settings, were given. */
typedef struct gsel_section {
    const gsel_node *node;
    gsel_settings *settings; /* NULL if the model or method is unknown */
    bool sound;              /* free of mistakes, so that its combinations can be checked */
} gsel_section;

typedef struct gsel_loading {
    gsel_study *study;
    const gsel_study_options *options;
    bool is_stored; /* the text is from a results file, so its commands must never be run */
    gsel_document document;
    gsel_section data, *methods;
    const gsel_node *sweep, *cells;
    const char **graph_paths; /* [outline.graph_count], as written */
    gsel_arena scratch;
} gsel_loading;

/* A graph file renumbered for every design that has the same names. */
typedef struct gsel_structure {
    const char *path; /* as written */
    int p, q, design_graph;
    gsel_graph graph;
    struct gsel_structure *next;
} gsel_structure;

/* Sets one value from a node, reading any graph file that it names; blames it on failure. */
bool gsel_loading_set(gsel_loading *loading, gsel_settings *settings, const char *name,
                      const gsel_node *node);

/* The graph file that the settings name, as written; NULL if there is none. */
const char *gsel_settings_graph_path(const gsel_settings *settings);

/* The position of a graph file among those read; -1 if `path` is NULL or not among them. */
int gsel_loading_find_graph(const gsel_loading *loading, const char *path);
gsel_status gsel_loading_add_graph(gsel_loading *loading, const char *path, bool is_fit,
                                   gsel_error *err);
gsel_status gsel_loading_add_structure(gsel_loading *loading, size_t arm, const char *path,
                                       gsel_error *err);

/* Keeps the data's names as a graph without edges, and gives its position. */
gsel_status gsel_loading_add_names(gsel_loading *loading, const gsel_data *data, int *position,
                                   gsel_error *err);

/* Reads section->node, and fills the rest of the section and the settings. `prefix` is the entry's
 * name in `sweep`. NULL if it has no sound command. */
gsel_program *gsel_loading_read_program(gsel_loading *loading, gsel_program_role role,
                                        const char *prefix, gsel_section *section,
                                        gsel_settings *settings);

/* Sets a design's shape and names from an outside generator's data. */
gsel_status gsel_loading_probe(gsel_loading *loading, size_t design, bool *missing,
                               gsel_error *err);

void gsel_loading_list_inputs(const gsel_loading *loading);

/* Reads all that the document says, and checks no combination. */
void gsel_loading_read_keys(gsel_loading *loading);

/* Makes room for the swept keys, and reads those of `cells` and then of `sweep`. */
void gsel_loading_read_sweep(gsel_loading *loading);
void gsel_loading_read_cells(gsel_loading *loading);

/* A key of a listed cell, which may be written with or without "data.". */
static inline const char *gsel_cell_key(const gsel_node *item)
{
    static const char prefix[] = "data.";
    return item->key + (strncmp(item->key, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
}

/* Sets outline.bidirected. */
void gsel_study_note_readings(gsel_study *study);

/* Finds each design's shape, and checks each arm against it. */
void gsel_loading_check_arms(gsel_loading *loading);

/* The text for outline.resolved; NULL if memory ran out. */
const char *gsel_loading_resolve(gsel_loading *loading);

#endif
