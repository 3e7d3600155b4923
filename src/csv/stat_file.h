/* A file of SPSS, Stata or SAS, rewritten as CSV so that it passes the same checks. Only this
 * module knows ReadStat. */
#ifndef GSEL_CSV_STAT_FILE_H
#define GSEL_CSV_STAT_FILE_H

#include <stdio.h>

#include "csv/codebook.h"
#include "csv/file_format.h"

/* Writes a line of names, and then one line for each case, with codes rather than labels. A value
 * that the file calls missing is left empty. `encoding` overrules the file's own, unless it is
 * NULL. The codebook lies in the arena. Messages do not name the file. */
gsel_status gsel_stat_file_convert(const char *path, gsel_file_format format, const char *encoding,
                                   FILE *out, gsel_codebook *codebook, gsel_arena *arena,
                                   gsel_error *err);

#endif
