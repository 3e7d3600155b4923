/* The log-linear, log-mean-linear and log-hybrid parameters of a table of p binary variables, in
 * place. Cell D, a bit mask, is the probability that exactly the variables in D are 1. `responses`
 * is empty for log-linear parameters, everything for log-mean-linear ones, and else hybrid. */
#ifndef GSEL_GRAPH_BINARY_TABLE_H
#define GSEL_GRAPH_BINARY_TABLE_H

#include <stddef.h>

#include "base/error.h"

enum { GSEL_MAX_TABLE_VARIABLES = 24 };

/* Both refuse a table with a cell that is not positive, or a sum other than 1. */
gsel_status gsel_table_to_parameters(double *table, int p, size_t responses, gsel_error *err);
gsel_status gsel_table_from_parameters(double *table, int p, size_t responses, gsel_error *err);

#endif
