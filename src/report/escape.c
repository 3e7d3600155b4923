#include "report/escape.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "report/latex.h"

enum { ASCII = 128, SPARE_SIZE = GSEL_LATEX_SIZE };

static const char *const replacements[][ASCII] = {
    [GSEL_MARKUP_TERMINAL] = {['\n'] = "\\n", ['\r'] = "\\r", ['\t'] = "\\t"},
    [GSEL_MARKUP_MARKDOWN] = {['\n'] = "<br>",
                              ['\r'] = "&#13;",
                              ['\t'] = "&#9;",
                              ['&'] = "&amp;",
                              ['<'] = "&lt;",
                              ['>'] = "&gt;",
                              ['\\'] = "\\\\",
                              ['|'] = "\\|",
                              ['`'] = "\\`",
                              ['*'] = "\\*",
                              ['_'] = "\\_",
                              ['['] = "\\[",
                              [']'] = "\\]",
                              ['~'] = "\\~",
                              ['$'] = "\\$"},
    /* A bare [ or * at the start of a row would be read as part of the \\ before it. */
    [GSEL_MARKUP_LATEX] = {['\n'] = " ",
                           ['\r'] = " ",
                           ['\t'] = " ",
                           ['&'] = "\\&",
                           ['%'] = "\\%",
                           ['$'] = "\\$",
                           ['#'] = "\\#",
                           ['_'] = "\\_",
                           ['{'] = "\\{",
                           ['}'] = "\\}",
                           ['~'] = "\\textasciitilde{}",
                           ['^'] = "\\textasciicircum{}",
                           ['\\'] = "\\textbackslash{}",
                           ['<'] = "\\textless{}",
                           ['>'] = "\\textgreater{}",
                           ['|'] = "\\textbar{}",
                           ['"'] = "\\texttt{\"}",
                           ['`'] = "\\textasciigrave{}",
                           ['['] = "{[}",
                           ['*'] = "{*}"},
    [GSEL_MARKUP_XML] = {['\n'] = "&#10;",
                         ['\r'] = "&#13;",
                         ['\t'] = "&#9;",
                         ['&'] = "&amp;",
                         ['<'] = "&lt;",
                         ['>'] = "&gt;",
                         ['"'] = "&quot;"},
    /* Graphviz expands entities in any label. */
    [GSEL_MARKUP_DOT] = {['\n'] = "\\n",
                         ['\r'] = "\\r",
                         ['\t'] = "\t",
                         ['&'] = "&amp;",
                         ['"'] = "\\\"",
                         ['\\'] = "\\\\"},
};

/* What stands for the `*length` bytes at `at`, or NULL if they stand for themselves. */
static inline const char *replacement(gsel_markup markup, const char *text, const char *at,
                                      int *length, char spare[SPARE_SIZE])
{
    unsigned char byte = *at;
    *length = 1;
    if (byte >= ASCII && markup == GSEL_MARKUP_LATEX)
        return gsel_latex_character(at, length, spare);
    if (byte >= ASCII || (byte >= ' ' && byte <= '~' && byte != '-' && !replacements[markup][byte]))
        return NULL;
    bool inside_word =
        byte == '_' && at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    if (markup == GSEL_MARKUP_MARKDOWN && inside_word)
        return NULL;
    if (markup == GSEL_MARKUP_LATEX && byte == '-' && at[1] == '-')
        return "-{}";
    if (replacements[markup][byte] || !iscntrl(byte))
        return replacements[markup][byte];
    /* XML 1.0 cannot hold other control characters at all, and a terminal would obey them. */
    snprintf(spare, SPARE_SIZE, "U+%04X", byte);
    return spare;
}

const char *gsel_escape(gsel_markup markup, const char *text, gsel_arena *arena)
{
    char spare[SPARE_SIZE];
    size_t added = 0;
    int length;
    for (const char *at = text; *at; at += length) {
        const char *piece = replacement(markup, text, at, &length, spare);
        added += piece ? strlen(piece) : 0;
    }
    if (added == 0)
        return text;

    char *escaped = GSEL_NEW(arena, char, strlen(text) + added + 1), *end = escaped;
    if (!escaped)
        return "";
    for (const char *at = text; *at; at += length) {
        const char *piece = replacement(markup, text, at, &length, spare);
        end = piece ? stpcpy(end, piece) : mempcpy(end, at, (size_t)length);
    }
    return escaped;
}
