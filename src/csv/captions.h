/* Captions: the further rows of a header, under the names, such as units or question wordings. */
#ifndef GSEL_CSV_CAPTIONS_H
#define GSEL_CSV_CAPTIONS_H

#include "csv/records.h"

/* The number of rows under `header_line` that cannot be observations. Such a row has no number, and
 * none of its cells comes again in its column; and it has text above numbers, or differing texts
 * above columns of a few words. Uses a preview, and leaves any failure in the records' arena. */
int gsel_captions_count(gsel_records *records, char separator, long header_line);

#endif
