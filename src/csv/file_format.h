/* What a file is, judged by its first bytes and not by its name. */
#ifndef GSEL_CSV_FILE_FORMAT_H
#define GSEL_CSV_FILE_FORMAT_H

#include <stddef.h>

#include "base/error.h"

typedef enum gsel_file_format {
    GSEL_FORMAT_TEXT,
    GSEL_FORMAT_SPSS,
    GSEL_FORMAT_SPSS_PORTABLE,
    GSEL_FORMAT_STATA,
    GSEL_FORMAT_SAS,
    GSEL_FORMAT_SAS_TRANSPORT,
} gsel_file_format;

/* Refuses, with a remedy, the formats that are known but not read, such as workbooks. */
gsel_status gsel_file_format_find(const char *head, size_t size, gsel_file_format *format,
                                  gsel_error *err);

#endif
