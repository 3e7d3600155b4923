/* The options that say how to read a data file. */
#ifndef GSEL_CLI_DATA_OPTIONS_H
#define GSEL_CLI_DATA_OPTIONS_H

#include "cli/command.h"
#include "dataset/data_file.h"

gsel_status gsel_data_options_parse(const gsel_arguments *arguments, gsel_data_options *options,
                                    gsel_arena *arena, gsel_error *err);

#endif
