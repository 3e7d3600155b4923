/* Sentences and tables in turn, as text, Markdown or LaTeX. */
#ifndef GSEL_REPORT_PAGE_H
#define GSEL_REPORT_PAGE_H

#include "report/table.h"

/* The caller sets `table.out` and `table.format`. The page remembers any failure. */
typedef struct gsel_page {
    gsel_table table;
    gsel_arena arena;
} gsel_page;

/* Text that lasts until the page is finished; "" if memory ran out. */
const char *gsel_page_text(gsel_page *page, const char *format, ...) GSEL_PRINTF(2);

/* One line, escaped as a whole. */
void gsel_page_say(gsel_page *page, const char *format, ...) GSEL_PRINTF(2);

/* Each line of `lines`, which may be NULL. */
void gsel_page_say_lines(gsel_page *page, const char *lines);

void gsel_page_heading(gsel_page *page, const char *title);

/* Writes out page->table, so that another may follow. */
void gsel_page_end_table(gsel_page *page);

gsel_status gsel_page_finish(gsel_page *page, gsel_error *err);

#endif
