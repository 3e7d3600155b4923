/* A method for one group, run on each group's rows apart. */
#ifndef GSEL_METHODS_EACH_GROUP_H
#define GSEL_METHODS_EACH_GROUP_H

#include "fit/method.h"

/* The method's `check` for a group of average size. */
gsel_status gsel_each_group_check(const gsel_method *method, const gsel_shape *shape,
                                  const gsel_settings *settings, gsel_error *err);

/* The same for each group's own number of rows, so that none is refused after others are fitted. */
gsel_status gsel_each_group_check_sizes(const gsel_method *method, const gsel_data *data,
                                        const gsel_settings *settings, gsel_error *err);

/* The method's `cost`, over all groups. */
gsel_cost gsel_each_group_cost(const gsel_method *method, const gsel_shape *shape,
                               const gsel_settings *settings);

/* The method's `fit`, for data of several groups. It saves no checkpoints. */
gsel_status gsel_each_group_fit(const gsel_method *method, const gsel_job *job,
                                gsel_estimate *estimate, gsel_error *err);

#endif
