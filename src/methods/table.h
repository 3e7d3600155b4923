/* Every method, and the one way to run one. */
#ifndef GSEL_METHODS_TABLE_H
#define GSEL_METHODS_TABLE_H

#include "fit/method.h"

/* Ends with NULL. */
extern const gsel_method *const gsel_methods[];

gsel_status gsel_method_find(const char *name, const gsel_method **method, gsel_error *err);

/* The method, or its form for categorical data. Those have no continuous variable, and are all
 * binary or have a nominal one. */
const gsel_method *gsel_method_for(const gsel_method *method, const gsel_data *data);

gsel_cost gsel_method_cost(const gsel_method *method, const gsel_shape *shape,
                           const gsel_settings *settings);

/* Whether the method can take data of this shape, with or without missing values. */
gsel_status gsel_method_check(const gsel_method *method, const gsel_shape *shape, bool missing,
                              const gsel_settings *settings, gsel_error *err);

/* The same for a data set, whose types and weights count too. */
gsel_status gsel_method_check_data(const gsel_method *method, const gsel_data *data,
                                   const gsel_settings *settings, gsel_error *err);

/* Checks, then fits. job->stream names the data set; the method's name and settings are added here.
 * The caller frees the estimate whatever the status. */
gsel_status gsel_method_run(const gsel_method *method, const gsel_job *job, gsel_estimate *estimate,
                            gsel_error *err);

#endif
