/* The answer of a power analysis. */
#ifndef GSEL_REPORT_POWER_TABLES_H
#define GSEL_REPORT_POWER_TABLES_H

#include "report/table.h"
#include "study/power.h"

void gsel_power_table(gsel_table *table, const gsel_power *power);
void gsel_power_curve_table(gsel_table *table, const gsel_power *power);

/* The answer in sentences, and the curve. */
gsel_status gsel_power_summary(FILE *out, const gsel_power *power, const gsel_outline *outline,
                               gsel_error *err);

#endif
