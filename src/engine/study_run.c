#include "engine/study_run.h"

#include <stdio.h>

#include "engine/farm.h"
#include "engine/trial.h"

static void announce(const gsel_study_output *output, const gsel_study *study)
{
    size_t done = output->results.ledger.done, tasks = gsel_outline_tasks(&output->outline);
    if (study->repeats_data)
        fputs("The generator gave the same data for two seeds; does it set a seed of its own?\n",
              stderr);
    if (output->edited_labels)
        fprintf(stderr, "Running %s again, since a script has changed.\n", output->edited_labels);
    if (output->old_copy)
        fprintf(stderr, "The earlier results are kept in %s.\n", output->old_copy);
    if (output->outline.replicates > study->outline.replicates)
        fprintf(stderr,
                "%s was begun with %d replicates, and keeps them. This run does only the "
                "first %d; --replicates does more.\n",
                output->path, output->outline.replicates, study->outline.replicates);
    if (done > 0 && done < tasks)
        fprintf(stderr, "Resuming %s: %zu of %zu tasks are done.\n", output->path, done, tasks);
    else if (output->resumes && output->match.revision)
        fprintf(stderr,
                "%s is finished, and was left as it is; --force runs it again at the "
                "present revisions.\n",
                output->path);
    else if (done > 0)
        fprintf(stderr, "%s already holds every task.\n", output->path);
}

static gsel_status open_output(gsel_session *session, gsel_run_request request,
                               const gsel_study *study, gsel_study_output *output, gsel_error *err)
{
    bool writes = session->team.rank == 0;
    gsel_status status = GSEL_OK;
    if (writes)
        status = gsel_study_output_claim(output, request.path, &study->outline, request.force,
                                         request.reruns, err);
    if (writes && status == GSEL_OK)
        status =
            gsel_trial_of_programs(study, output->resumes ? &output->results.outline : NULL, err);
    if (gsel_team_agree(&session->team, status, err) != GSEL_OK)
        return err->code;
    const char *simd = output->resumes ? output->results.simd : NULL;
    if (gsel_session_resume_simd(session, simd, request.path, err) != GSEL_OK) {
        if (!request.force)
            return err->code;
        output->resumes = false;
    }
    if (writes)
        status = gsel_study_output_begin(output, gsel_simd_name(session->simd), err);
    if (writes && status == GSEL_OK && !request.is_quiet)
        announce(output, study);
    return gsel_team_agree(&session->team, status, err);
}

gsel_status gsel_study_run(gsel_session *session, const gsel_study *study, gsel_run_request request,
                           gsel_study_output *output, gsel_error *err)
{
    gsel_status status = open_output(session, request, study, output, err);
    if (status == GSEL_OK)
        status = gsel_farm_run(session, study, &output->results.ledger, &output->journal, err);
    if (status == GSEL_OK && session->team.rank == 0 && gsel_study_output_finish(output, err))
        status = gsel_fail_also(
            err, err->code, "Every task is saved, partly in %s; run the same command to finish.",
            output->journal_path);
    return gsel_team_agree(&session->team, status, err);
}
