#include "report/power_tables.h"

#include "report/page.h"

void gsel_power_table(gsel_table *table, const gsel_power *power)
{
    gsel_table_header(table, "name,value");
    for (int i = 0; i < GSEL_POWER_VALUES; i++) {
        double value = power->values[i];
        gsel_table_text(table, gsel_power_names[i]);
        gsel_table_number(table, value > 0 && isfinite(value) ? value : NAN, GSEL_SIGNIFICANT);
        gsel_table_end_row(table);
    }
}

void gsel_power_curve_table(gsel_table *table, const gsel_power *power)
{
    gsel_table_header(table, "rows,probability,lower,upper");
    for (int point = 0; point < power->points; point++) {
        for (int part = 0; part < GSEL_POINT_PARTS; part++)
            gsel_table_number(table, power->curve[point][part], part == GSEL_POINT_ROWS ? 0 : 3);
        gsel_table_end_row(table);
    }
}

static const char *rows_text(gsel_page *page, const gsel_power *power, double rows)
{
    if (rows == 0)
        return gsel_page_text(page, "under %.0f", power->curve[0][GSEL_POINT_ROWS]);
    if (isinf(rows))
        return gsel_page_text(page, "over %.0f", power->curve[power->points - 1][GSEL_POINT_ROWS]);
    return gsel_page_text(page, "%.0f", ceil(rows));
}

gsel_status gsel_power_summary(FILE *out, const gsel_power *power, const gsel_outline *outline,
                               gsel_error *err)
{
    gsel_page page = {.table.out = out};
    const double *values = power->values;
    int groups = outline->shapes->q;
    gsel_page_say(&page, "For %s with probability %g, %s %s rows%s.", power->target,
                  values[GSEL_POWER_PROBABILITY],
                  isinf(values[GSEL_POWER_ROWS]) ? "a study may need" : "plan for",
                  rows_text(&page, power, values[GSEL_POWER_ROWS]),
                  groups > 1 ? gsel_page_text(&page, " in each of %d groups", groups) : "");
    gsel_page_say(&page, "The estimate is %s, with a 95%% Monte Carlo interval from %s to %s.",
                  rows_text(&page, power, values[GSEL_POWER_ESTIMATE]),
                  rows_text(&page, power, values[GSEL_POWER_LOWER]),
                  rows_text(&page, power, values[GSEL_POWER_UPPER]));
    gsel_page_heading(&page,
                      gsel_page_text(&page, "The chance of meeting the target, from %d replicates",
                                     outline->replicates));
    gsel_power_curve_table(&page.table, power);
    gsel_page_end_table(&page);
    gsel_page_say(&page, "This takes the pilot's selected graph and weights as the truth. A small "
                         "pilot misses weak edges, and finding those needs more rows.");
    return gsel_page_finish(&page, err);
}
