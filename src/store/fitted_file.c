#include "store/fitted_file.h"

#include <string.h>

#include "simulate/fitted_model.h"
#include "store/fit_file.h"
#include "store/margins_file.h"

static gsel_status read_margins(const char *path, gsel_fitted_model *fitted, gsel_arena *arena,
                                gsel_error *err)
{
    gsel_h5 file;
    if (gsel_h5_open(&file, path, err) == GSEL_OK && !gsel_h5_has(&file, GSEL_MARGINS_PATH))
        file.status = gsel_fail(err, GSEL_BAD_INPUT,
                                "%s was written by an earlier graphsel, which did not keep the "
                                "margins of the data; fit them again to another file",
                                path);
    fitted->margins = gsel_margins_read(&file, &fitted->shape, arena);
    return gsel_h5_close(&file);
}

static gsel_status build(const char *path, const gsel_fit_record *fit, gsel_named_graph *file,
                         gsel_arena *arena, gsel_error *err)
{
    gsel_shape shape = fit->estimate.shape;
    gsel_fitted_model *fitted = GSEL_NEW(arena, gsel_fitted_model, 1);
    const char **covariate_names =
        gsel_arena_copy_texts(arena, fit->covariate_names, shape.covariates);
    if (gsel_arena_check(arena, err) != GSEL_OK)
        return err->code;
    *fitted =
        (gsel_fitted_model){shape, .covariate_names = covariate_names,
                            .is_bidirected = strcmp(fit->weight_scale, GSEL_CORRELATION) == 0};
    for (int group = 0; group < shape.q; group++)
        fitted->rows[group] = (size_t)fit->group_rows[group];
    if (read_margins(path, fitted, arena, err) != GSEL_OK)
        return err->code;
    if (gsel_fitted_build(fitted, &fit->estimate, arena, err) != GSEL_OK)
        return gsel_fail_at(err, "%s", path);
    *file = (gsel_named_graph){
        NULL, fitted->graph, fitted->weights, covariate_names, shape.covariates, fitted};
    file->graph.names = gsel_arena_copy_texts(arena, fit->names, shape.p);
    file->graph.group_names = gsel_arena_copy_texts(arena, fit->group_names, shape.q);
    return gsel_arena_check(arena, err);
}

gsel_status gsel_fitted_file_read(const char *path, gsel_named_graph *file, gsel_arena *arena,
                                  gsel_error *err)
{
    gsel_fit_record fit;
    bool failed = gsel_fit_file_read(path, &fit, err) || build(path, &fit, file, arena, err);
    gsel_estimate_free(&fit.estimate);
    return failed ? err->code : GSEL_OK;
}
