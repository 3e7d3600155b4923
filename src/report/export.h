/* The selected graph, for other programs: a vertex per variable and an edge per pair that is
 * selected in any group. With several groups that is the profile graph. */
#ifndef GSEL_REPORT_EXPORT_H
#define GSEL_REPORT_EXPORT_H

#include <stdio.h>

#include "report/view.h"

typedef struct gsel_export {
    gsel_view view;
    int first_group, end_group; /* the groups shown */
    bool bidirected;
} gsel_export;

gsel_status gsel_export_dot(FILE *out, const gsel_export *graph, gsel_error *err);
gsel_status gsel_export_graphml(FILE *out, const gsel_export *graph, gsel_error *err);

#endif
