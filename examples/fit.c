/* Fits two groups of binary data through libgraphsel, and prints the edges that it selects.
 *
 *     cc fit.c $(pkg-config --cflags --libs graphsel) -o fit */
#include <graphsel/graphsel.h>
#include <stdio.h>

enum { ROWS = 480, VARIABLES = 3, GROUPS = 2, PAIRS = VARIABLES * (VARIABLES - 1) / 2 };

/* Variable 1 agrees with variable 0 in five rows of six, in group 0 only. */
static void make_up_data(double values[ROWS][VARIABLES], int groups[ROWS])
{
    for (int row = 0; row < ROWS; row++) {
        int first = row % 2, third = row / 2 % 2, agrees_in_six = row < ROWS / 2 ? 5 : 3;
        groups[row] = row >= ROWS / 2;
        values[row][0] = first;
        values[row][1] = row / 4 % 6 < agrees_in_six ? first : !first;
        values[row][2] = third;
    }
}

static void print_edges(const gsel_fit *fit)
{
    const double *selected = gsel_fit_array(fit, "edges/selected", NULL);
    const double *weights = gsel_fit_array(fit, "edges/estimate", NULL);
    printf("graphsel %s, method %s\n", gsel_version(), gsel_fit_method(fit));
    for (int group = 0; group < GROUPS; group++)
        for (int a = 0; a < VARIABLES; a++)
            for (int b = a + 1; b < VARIABLES; b++) {
                size_t slot = (size_t)group * PAIRS + gsel_pair_position(VARIABLES, a, b);
                if (selected[slot])
                    printf("group %d: %d -- %d, weight %.1f\n", group, a, b, weights[slot]);
            }
}

int main(void)
{
    double values[ROWS][VARIABLES];
    int groups[ROWS];
    make_up_data(values, groups);
    gsel_observations observations = {
        .rows = ROWS, .variables = VARIABLES, .values = &values[0][0], .groups = groups};

    gsel_data *data = NULL;
    gsel_fit *fit = NULL;
    gsel_error err;
    int failed = gsel_data_create(&observations, &data, &err) ||
                 gsel_fit_create(data, NULL, &fit, &err) ||
                 gsel_fit_set(fit, "tolerance", "0.005", &err) || gsel_fit_run(fit, &err);
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    else
        print_edges(fit);
    gsel_fit_destroy(fit);
    gsel_data_destroy(data);
    return failed;
}
