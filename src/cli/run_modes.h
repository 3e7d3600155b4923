/* The two uses of `graphsel run` that write no results file. Every rank calls them. */
#ifndef GSEL_CLI_RUN_MODES_H
#define GSEL_CLI_RUN_MODES_H

#include "cli/command.h"
#include "engine/session.h"
#include "study/study.h"

gsel_status gsel_run_plan(const gsel_session *session, const gsel_study *study, gsel_error *err);
gsel_status gsel_run_only(const gsel_arguments *arguments, const gsel_session *session,
                          const gsel_study *study, gsel_error *err);

#endif
