#include "engine/session.h"

#include <stdio.h>
#include <stdlib.h>

#include "engine/blas.h"
#include "engine/comm.h"
#include "engine/launcher.h"
#include "engine/signals.h"

static void use_lowest_level(gsel_session *session, gsel_simd mine)
{
    int64_t ranks_at[GSEL_SIMD_AVX512 + 1] = {0};
    ranks_at[mine] = 1;
    gsel_team_sum(&session->team, ranks_at, GSEL_SIMD_AVX512 + 1);
    gsel_simd lowest = GSEL_SIMD_GENERIC;
    while (ranks_at[lowest] == 0)
        lowest++;
    session->simd = lowest;
    gsel_blas_use_level(lowest);
}

gsel_status gsel_session_start(gsel_session *session, int threads, gsel_error *err)
{
    int cores = gsel_cores_count();
    *session =
        (gsel_session){.team = GSEL_TEAM_OF(cores), .node = {.ranks = 1, .own_cores = cores}};
    gsel_signals_catch();
    bool launched;
    gsel_status status = gsel_launcher_found(&launched, err);
    if (launched)
        status = gsel_comm_start(&session->team, &session->node, err);
    if (launched && status == GSEL_OK)
        status = gsel_launcher_check(session->team.ranks, err);
    if (threads > 0)
        session->team.threads = threads;
    if (status == GSEL_OK && gsel_simd_choose(getenv("GRAPHSEL_SIMD"), &session->simd, err))
        status = gsel_fail_at(err, "GRAPHSEL_SIMD");
    status = gsel_team_agree(&session->team, status, err);
    if (status == GSEL_OK)
        use_lowest_level(session, session->simd);
    return status;
}

gsel_status gsel_session_end(gsel_session *session, gsel_status status)
{
    if (session->team.context) {
        fflush(stdout);
        gsel_comm_end(&session->team);
    }
    return session->team.rank == 0 ? status : GSEL_OK;
}

gsel_status gsel_session_resume_simd(gsel_session *session, const char *recorded, const char *path,
                                     gsel_error *err)
{
    gsel_simd level = session->simd;
    gsel_status status = GSEL_OK;
    if (session->team.rank == 0 && recorded) {
        const char *forced = getenv("GRAPHSEL_SIMD");
        if (gsel_simd_choose(recorded, &level, err) != GSEL_OK || level > session->simd ||
            (forced && *forced && level != session->simd))
            status = gsel_fail(err, GSEL_BAD_INPUT,
                               "%s was begun with the instruction set %s, and this run would use "
                               "%s; go on where %s is available and GRAPHSEL_SIMD allows it, or "
                               "start again with --force",
                               path, recorded, gsel_simd_name(session->simd), recorded);
    }
    status = gsel_team_agree(&session->team, status, err);
    if (status == GSEL_OK)
        use_lowest_level(session, level);
    return status;
}
