/* One fit, or the means of one arm of a study, behind one face, so that each table and export is
 * written once for both. */
#ifndef GSEL_REPORT_VIEW_H
#define GSEL_REPORT_VIEW_H

#include "report/table.h"
#include "store/fit_file.h"
#include "study/tally.h"

/* Borrows everything. A series is a gsel_field, or one of the further series in study/tally.h. */
typedef struct gsel_view {
    gsel_shape shape;
    const char *const *names, *const *group_names, *const *covariate_names;
    const char *const *factor_names; /* only for a fit */
    const gsel_estimate *estimate;   /* NULL for a study */
    const gsel_tally *tally;         /* NULL for a fit */
    const gsel_outline *outline;
} gsel_view;

gsel_view gsel_view_of_fit(const gsel_fit_record *fit);
gsel_view gsel_view_of_arm(const gsel_outline *outline, const gsel_tally *tally,
                           const gsel_data *names);

bool gsel_view_has(const gsel_view *view, int series);

/* NaN if there is none. */
double gsel_view_value(const gsel_view *view, int series, size_t index);

/* For a series of 0 and 1: whether it is 1, in a study in most replicates. */
static inline bool gsel_view_flag(const gsel_view *view, int series, size_t index)
{
    return gsel_view_value(view, series, index) > 0.5;
}

/* Adds the name, or the pair of names, at one place along an axis. */
void gsel_view_name(const gsel_view *view, gsel_axis axis, size_t place, gsel_table *table);

/* 1 if the data point the pair's edge from its first variable to its second, -1 if the other way,
 * and 0 if they do not say or the graph is not directed. */
int gsel_view_direction(const gsel_view *view, size_t pair);

#endif
