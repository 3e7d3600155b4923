/* Runs a study's remaining tasks on every rank and thread of the session. */
#ifndef GSEL_ENGINE_FARM_H
#define GSEL_ENGINE_FARM_H

#include "engine/session.h"
#include "store/journal.h"
#include "study/study.h"

/* Collective. The ledger and the journal are used on rank 0, whose status is the run's. */
gsel_status gsel_farm_run(const gsel_session *session, const gsel_study *study,
                          const gsel_ledger *ledger, const gsel_journal *journal, gsel_error *err);

#endif
