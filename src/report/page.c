#include "report/page.h"

#include <stdarg.h>
#include <string.h>

const char *gsel_page_text(gsel_page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = gsel_arena_vprintf(&page->arena, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

void gsel_page_say(gsel_page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = gsel_arena_vprintf(&page->arena, format, arguments);
    va_end(arguments);
    gsel_format style = page->table.format;
    fprintf(page->table.out, style == GSEL_FORMAT_TEXT ? "%s\n" : "%s\n\n",
            gsel_escape(gsel_format_markup(style), text ? text : "", &page->arena));
}

void gsel_page_say_lines(gsel_page *page, const char *lines)
{
    while (lines && *lines) {
        int length = (int)strcspn(lines, "\n");
        gsel_page_say(page, "%.*s", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void gsel_page_heading(gsel_page *page, const char *title)
{
    gsel_format style = page->table.format;
    fprintf(page->table.out,
            style == GSEL_FORMAT_TEXT    ? "\n== %s ==\n"
            : style == GSEL_FORMAT_LATEX ? "\\subsection*{%s}\n\n"
                                         : "### %s\n\n",
            title);
}

void gsel_page_end_table(gsel_page *page)
{
    /* A failure to write stays with the stream, where gsel_page_finish finds it. */
    gsel_error err;
    page->arena.failed |= gsel_table_finish(&page->table, &err) == GSEL_NO_MEMORY;
    if (page->table.format != GSEL_FORMAT_TEXT)
        putc('\n', page->table.out);
}

gsel_status gsel_page_finish(gsel_page *page, gsel_error *err)
{
    gsel_status status = gsel_arena_check(&page->arena, err);
    gsel_arena_free(&page->arena);
    return status != GSEL_OK ? status : gsel_output_check(page->table.out, err);
}
