#include "report/escape.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { ASCII = 128, SPARE_SIZE = 16 };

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

/* What stands for the byte at `at`, or NULL if it stands for itself. */
static inline const char *replacement(gsel_markup markup, const char *text, const char *at,
                                      char spare[SPARE_SIZE])
{
    unsigned char byte = *at;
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
    for (const char *at = text; *at; at++) {
        const char *piece = replacement(markup, text, at, spare);
        added += piece ? strlen(piece) : 0;
    }
    if (added == 0)
        return text;

    char *escaped = GSEL_NEW(arena, char, strlen(text) + added + 1), *end = escaped;
    if (!escaped)
        return "";
    for (const char *at = text; *at; at++) {
        const char *piece = replacement(markup, text, at, spare);
        end = piece ? stpcpy(end, piece) : mempcpy(end, at, 1);
    }
    return escaped;
}
