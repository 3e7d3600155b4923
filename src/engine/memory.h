/* The memory that a fit or a study needs, and whether this job may have it. */
#ifndef GSEL_ENGINE_MEMORY_H
#define GSEL_ENGINE_MEMORY_H

#include "engine/session.h"
#include "fit/method.h"
#include "study/study.h"

typedef struct gsel_size_text {
    char text[32];
} gsel_size_text;

/* Such as "1.5 GB". */
gsel_size_text gsel_size_of(double bytes);

/* The least limit on the control groups that `membership` names, as /proc/self/cgroup does, and on
 * those above them. `root` is where they are mounted. Infinite if there is none. */
double gsel_memory_group_limit(const char *membership, const char *root);

/* Under `ulimit -v`, takes the first thread's buffer for OpenBLAS before data can fill its room. */
gsel_status gsel_memory_reserve_blas(gsel_error *err);

/* Collective. Says what the fit needs, if that is much or someone is watching, and refuses it if a
 * node lacks that. `allowed` replaces the limits that are found, unless it is 0. */
gsel_status gsel_memory_check(const gsel_session *session, const gsel_method *method,
                              const gsel_job *job, double allowed, gsel_error *err);

/* Bad input if `ulimit -v` leaves this rank's threads too little, since OpenBLAS would hang. */
gsel_status gsel_memory_check_study(const gsel_study *study, int threads, gsel_error *err);

#endif
