#include "engine/memory.h"

#include <cblas.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/numeric.h"
#include "compare/comparisons.h"
#include "methods/table.h"

static const double program_bytes = 2e7, worth_stating = 5e8;

/* Address space that a thread maps and hardly uses. OpenBLAS waits for ever for its buffer. */
static const double stack_bytes = 8 << 20, blas_buffer_bytes = 129 << 20;

gsel_size_text gsel_size_of(double bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (bytes /= 1e3; bytes >= 1e3 && unit + 1 < GSEL_COUNT(units); bytes /= 1e3)
        unit++;
    gsel_size_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", bytes < 10, bytes, units[unit]);
    return out;
}

static double data_bytes(const gsel_shape *shape)
{
    double value = shape->kind == GSEL_BINARY ? 1 : sizeof(double);
    return (double)shape->n * (value * shape->p + (double)sizeof(double) * shape->covariates);
}

/* Of the result arrays whose names start so. */
static double array_bytes(const gsel_shape *shape, const char *name)
{
    double values = 0;
    for (gsel_field field = 0; field < GSEL_FIELDS; field++)
        if (strncmp(gsel_field_layouts[field].path, name, strlen(name)) == 0)
            values += (double)gsel_estimate_field_length(&(gsel_estimate){.shape = *shape}, field);
    return sizeof(double) * values;
}

/* A rank uses the memory of its own chains only, though it maps that of all. */
static double sampler_bytes(const gsel_method *method, const gsel_job *job, int ranks)
{
    gsel_settings own = *job->settings;
    for (int i = 0; i < own.count; i++)
        if (strcmp(own.values[i].setting->name, "chains") == 0)
            own.values[i].number = ceil(own.values[i].number / ranks);
    return gsel_method_cost(method, &job->data->shape, &own).bytes;
}

/* What a rank, one of `ranks`, will add to the data that it holds. */
static double working_bytes(const gsel_method *method, const gsel_job *job, int rank, int ranks)
{
    double own = sampler_bytes(method, job, method->spans_ranks ? ranks : 1);
    if (method->compares_groups) /* which starts once the sampler has ended */
        own = fmax(own, gsel_compare_bytes(job->data));
    if (rank > 0)
        return method->spans_ranks ? own : 0;
    /* A sampler, which spans ranks, also compares every two groups if it fits them together. */
    bool has_all = method->spans_ranks && (method->takes_groups || job->data->shape.q == 1);
    return own + array_bytes(&job->data->shape, has_all ? "" : "edges/");
}

/* Infinite if the file is absent or says "max". */
static double number_in(const char *path)
{
    double number;
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, "%lf", &number) != 1)
        number = INFINITY;
    if (file)
        fclose(file);
    return number;
}

/* Slurm limits the job or its step, and puts each task in a group below. Shortens `group`. */
static double least_limit_from(const char *root, const char *tree, char *group, const char *name)
{
    double least = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s%s/%s", root, tree, group, name);
        least = fmin(least, number_in(path));
    }
    return least;
}

double gsel_memory_group_limit(const char *membership, const char *root)
{
    double least = INFINITY;
    FILE *file = fopen(membership, "r");
    for (char line[PATH_MAX], group[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        if (sscanf(line, "0::%[^\n]", group) == 1)
            least = fmin(least, least_limit_from(root, "", group, "memory.max"));
        else if (sscanf(line, "%*d:memory:%[^\n]", group) == 1)
            least = fmin(least, least_limit_from(root, "/memory", group, "memory.limit_in_bytes"));
    }
    if (file)
        fclose(file);
    return least;
}

static gsel_status refuse(double need, const char *where, const char *limiter, double limit,
                          gsel_error *err)
{
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "this fit needs about %s of memory%s, and %s %s.\nAsk for more, or use fewer "
                     "variables, groups, chains or threads. To try it anyway, give --memory %.0f.",
                     gsel_size_of(need).text, where, limiter, gsel_size_of(limit).text,
                     ceil(need / 1e6));
}

static gsel_status check_node(double on_node, const char *where, gsel_error *err)
{
    double physical = (double)sysconf(_SC_PAGESIZE) * (double)sysconf(_SC_PHYS_PAGES);
    double group = gsel_memory_group_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    if (on_node > group && group < physical)
        return refuse(on_node, where, "the job or container is limited to", group, err);
    if (on_node > physical)
        return refuse(on_node, where, "the machine has", physical, err);
    return GSEL_OK;
}

/* This limit is on each process, and counts all that is mapped, used or not. */
static double address_space_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    mallopt(M_ARENA_MAX, 1); /* or each thread would set aside 64 MB more */
    return (double)limit.rlim_cur;
}

static double mapped_bytes(void)
{
    double pages = number_in("/proc/self/statm");
    return isfinite(pages) ? (double)sysconf(_SC_PAGESIZE) * pages : 0;
}

static gsel_status check_address_space(double working, const gsel_job *job, gsel_error *err)
{
    double limit = address_space_limit();
    bool uses_blas = job->data->shape.kind != GSEL_BINARY;
    double need = working + mapped_bytes() + job->team.threads * stack_bytes +
                  (job->team.threads - 1) * uses_blas * blas_buffer_bytes;
    if (need <= limit)
        return GSEL_OK;
    return refuse(need, " as address space", "ulimit -v allows", limit, err);
}

gsel_status gsel_memory_reserve_blas(gsel_error *err)
{
    double limit = address_space_limit();
    if (!isfinite(limit))
        return GSEL_OK;
    double need = mapped_bytes() + program_bytes + blas_buffer_bytes;
    if (need > limit)
        return gsel_fail(err, GSEL_BAD_INPUT,
                         "reading data needs about %s of address space, and ulimit -v allows %s; "
                         "raise the limit",
                         gsel_size_of(need).text, gsel_size_of(limit).text);
    double one = 1, square; /* any product makes OpenBLAS map its buffer, which it then keeps */
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, 1, 1, 1, &one, 1, 0, &square, 1);
    return GSEL_OK;
}

gsel_status gsel_memory_check_study(const gsel_study *study, int threads, gsel_error *err)
{
    double limit = address_space_limit(), largest = 0;
    if (!isfinite(limit))
        return GSEL_OK;
    for (size_t arm = 0; arm < study->outline.arms; arm++)
        largest = fmax(largest, gsel_study_cost(study, arm).bytes);
    double need =
        mapped_bytes() + program_bytes + threads * (largest + stack_bytes + blas_buffer_bytes);
    if (need <= limit)
        return GSEL_OK;
    return gsel_fail(err, GSEL_BAD_INPUT,
                     "with --threads %d this study needs about %s of address space, and ulimit -v "
                     "allows %s.\nRaise the limit, or use fewer threads.",
                     threads, gsel_size_of(need).text, gsel_size_of(limit).text);
}

gsel_status gsel_memory_check(const gsel_session *session, const gsel_method *method,
                              const gsel_job *job, double allowed, gsel_error *err)
{
    int rank = session->team.rank, ranks = session->node.ranks;
    double mapped = working_bytes(method, job, rank, 1);
    double on_node = ranks * (program_bytes + data_bytes(&job->data->shape)) +
                     working_bytes(method, job, rank, session->team.ranks) +
                     (ranks - 1) * working_bytes(method, job, 1, session->team.ranks);
    char where[64] = "";
    if (ranks > 1)
        snprintf(where, sizeof where, " for the %d ranks on one node", ranks);

    gsel_status status = GSEL_OK;
    if (allowed == 0)
        status =
            check_node(on_node, where, err) ? err->code : check_address_space(mapped, job, err);
    else if (on_node > allowed)
        status = refuse(on_node, where, "--memory allows", allowed, err);
    status = gsel_team_agree(&session->team, status, err);
    if (status == GSEL_OK && rank == 0 && (on_node >= worth_stating || isatty(STDERR_FILENO)))
        fprintf(stderr, "This fit needs about %s of memory%s.\n", gsel_size_of(on_node).text,
                where);
    return status;
}
