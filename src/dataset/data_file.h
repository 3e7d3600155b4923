/* A user's CSV as a data set. Nothing is dropped or recoded without a line in the description, and
 * whatever is doubtful is refused with the option that settles it. */
#ifndef GSEL_DATASET_DATA_FILE_H
#define GSEL_DATASET_DATA_FILE_H

#include "dataset/options.h"

/* `description` says what was read, one line for each fact, and lies in the data's arena. The
 * caller frees the data whatever the status. */
gsel_status gsel_data_file_read(const char *path, const gsel_data_options *options, gsel_data *data,
                                const char **description, gsel_error *err);

#endif
