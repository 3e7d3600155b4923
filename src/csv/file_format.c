#include "csv/file_format.h"

#include <stdbool.h>
#include <string.h>

/* The bytes are a string literal, which may hold zeros. */
#define STARTS_WITH(bytes) (size >= sizeof(bytes) - 1 && !memcmp(head, bytes, sizeof(bytes) - 1))
#define HOLDS(bytes) (memmem(head, size, bytes, sizeof(bytes) - 1) != NULL)

#define SAS_SIGNATURE "\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81"

/* Before Stata 13 a file starts with its release, its byte order, and the bytes 1 and 0. */
static bool is_early_stata(const char *head, size_t size)
{
    enum { FIRST_RELEASE = 102, LAST_RELEASE = 115 };
    return size >= 4 && head[0] >= FIRST_RELEASE && head[0] <= LAST_RELEASE &&
           (head[1] == 1 || head[1] == 2) && head[2] == 1 && head[3] == 0;
}

static bool is_spss_portable(const char *head, size_t size)
{
    enum { BANNER_BYTES = 200 };
    size = size < BANNER_BYTES ? size : BANNER_BYTES;
    return HOLDS("ASCII SPSS PORT FILE");
}

static gsel_status refuse_unread(const char *head, size_t size, gsel_error *err)
{
    bool is_zip = STARTS_WITH("PK\3\4");
    bool is_xlsx = is_zip && (HOLDS("xl/workbook.") || HOLDS("xl/worksheets/"));
    bool is_ods = is_zip && HOLDS("opendocument.spreadsheet");
    bool is_xls = STARTS_WITH("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1");
    if (is_xlsx || is_ods || is_xls)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "is %s workbook; open the sheet that holds the table, and save it as %s",
                         is_ods ? "an OpenDocument" : "an Excel",
                         is_ods ? "\"Text CSV\" in UTF-8" : "\"CSV UTF-8\"");
    if (is_zip)
        return gsel_fail(err, GSEL_BAD_INPUT, "is a zip archive; unzip it, and name the table");
    if (STARTS_WITH(SAS_SIGNATURE "\x63"))
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "is a SAS catalog, which holds only labels; name the .sas7bdat file");
    return GSEL_OK;
}

gsel_status gsel_file_format_find(const char *head, size_t size, gsel_file_format *format,
                                  gsel_error *err)
{
    *format = GSEL_FORMAT_TEXT;
    if (STARTS_WITH("$FL2@(#)") || STARTS_WITH("$FL3@(#)"))
        *format = GSEL_FORMAT_SPSS;
    else if (is_spss_portable(head, size))
        *format = GSEL_FORMAT_SPSS_PORTABLE;
    else if (STARTS_WITH("<stata_dta>") || is_early_stata(head, size))
        *format = GSEL_FORMAT_STATA;
    else if (STARTS_WITH(SAS_SIGNATURE "\x60"))
        *format = GSEL_FORMAT_SAS;
    else if (STARTS_WITH("HEADER RECORD*******LIB"))
        *format = GSEL_FORMAT_SAS_TRANSPORT;
    return refuse_unread(head, size, err);
}
