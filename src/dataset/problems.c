#include "dataset/problems.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gsel_problem_add(gsel_problems *problems, const gsel_problem *kind, const char *format, ...)
{
    int known = 0;
    while (known < problems->kinds && problems->cases[known].kind != kind)
        known++;
    if (known == GSEL_MOST_PROBLEM_KINDS)
        return;
    problems->kinds += known == problems->kinds;
    struct gsel_problem_cases *cases = &problems->cases[known];
    cases->kind = kind;

    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    size_t used = strlen(cases->text);
    if (used + strlen(line) + sizeof "    \n" <= sizeof cases->text)
        snprintf(cases->text + used, sizeof cases->text - used, "    %s\n", line);
    cases->count++;
}

static void list_cases(const struct gsel_problem_cases *cases, size_t room, gsel_error *err)
{
    int listed = 0;
    for (const char *line = cases->text; *line && (size_t)(line - cases->text) < room; listed++) {
        int length = (int)strcspn(line, "\n");
        gsel_fail_also(err, GSEL_BAD_INPUT, "%.*s", length, line);
        line += length + 1;
    }
    if (listed < cases->count)
        gsel_fail_also(err, GSEL_BAD_INPUT, "    and %d more", cases->count - listed);
}

gsel_status gsel_problems_check(const gsel_problems *problems, gsel_error *err)
{
    enum { WORDING = 450 }; /* kept for each kind, so that no remedy is pushed out of the message */
    if (problems->kinds == 0)
        return GSEL_OK;
    gsel_fail(err, GSEL_BAD_INPUT, "cannot be used as it stands.");
    for (int i = 0; i < problems->kinds; i++) {
        const struct gsel_problem_cases *cases = &problems->cases[i];
        gsel_fail_also(err, GSEL_BAD_INPUT, "\n%s:", cases->kind->finding);
        list_cases(cases, (sizeof err->message - WORDING) / problems->kinds - WORDING, err);
        gsel_fail_also(err, GSEL_BAD_INPUT, "  %s", cases->kind->remedy);
    }
    return GSEL_BAD_INPUT;
}
