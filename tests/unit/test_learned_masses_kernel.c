/* The learned prior's vector recursions, against a plain enumeration in every lane. */
#include "prior/learned_draw.h"
#include "support/check.h"

enum { Q = 5, ABSENT = 0, OWN, LABELLED, CHOICES, CONFIGURATIONS = 243 };

static const gsel_learned PRIOR = {.q = Q,
                                   .sets = 5,
                                   .shared_weights = 2,
                                   .members = {0, 037, 037, 007, 034},
                                   .set_shares = {0.3, 0.1, 0.1, 0.2, 0.3},
                                   .label_shares = {0.2, 0.6, 0.2},
                                   .dropout = 0.2,
                                   .densities = {0.05, 0.1, 0.2, 0.02, 0.3}};

static gsel_visit visit;
static term_masses masses;
static vfloat log_odds;

/* Random likelihoods. In odd lanes one group is held by the second label. */
static void set_up_lanes(int seed)
{
    gsel_rng rng = test_rng(seed);
    visit = (gsel_visit){.lane_rng = vrng_start(&rng), .live = vlane_numbers() >= 0, .end = Q};
    masses = (term_masses){&PRIOR, &visit, .label = GSEL_FIRST_SHARED};
    for (int x = 0; x < Q; x++) {
        visit.groups[x].absent.log_ratio = vnormal(&visit.lane_rng);
        visit.groups[x].own.weight = vsplat(1);
        visit.groups[x].own_log_mass = 2 * vnormal(&visit.lane_rng);
        masses.tied[x] = (gsel_candidate){vsplat(2), 2 * vnormal(&visit.lane_rng)};
        masses.held[x] = (vlane_numbers() % 2 == 1) & ((vlane_numbers() + seed) % Q == x);
    }
    log_odds = vnormal(&visit.lane_rng);
    weigh_untied(&masses);
    weigh_all(&masses, log_odds);
}

static int choice_of(int configuration, int group)
{
    return configuration / (int)pow(CHOICES, group) % CHOICES;
}

/* A held group appears as having its own weight. */
static double plain_mass(int configuration, int lane)
{
    int takers = 0;
    for (int x = 0; x < Q; x++)
        takers += choice_of(configuration, x) == LABELLED;
    double total = 0;
    for (int k = 0; k < PRIOR.sets; k++) {
        double mass = PRIOR.set_shares[k];
        for (int x = 0; x < Q; x++) {
            bool member = PRIOR.members[k] >> x & 1;
            double a = exp((double)visit.groups[x].own_log_mass[lane]);
            double b = exp((double)visit.groups[x].absent.log_ratio[lane]);
            double dropout = k == GSEL_SCATTERED ? 0.5 : PRIOR.dropout, stays = 1 - dropout;
            double labelled = takers > 1 ? exp((double)masses.tied[x].log_ratio[lane]) : a;
            double as_member[] = {dropout * b, stays * PRIOR.label_shares[0] * a,
                                  stays * PRIOR.label_shares[1] * labelled};
            double as_outsider[] = {(1 - PRIOR.densities[x]) * b, PRIOR.densities[x] * a, 0};
            int choice = choice_of(configuration, x);
            mass *= masses.held[x][lane] ? stays * (member && choice == OWN)
                                         : (member ? as_member : as_outsider)[choice];
        }
        total += mass;
    }
    return total * (takers > 1 ? exp((double)log_odds[lane]) : 1);
}

static void enumerate(int lane, double *chances)
{
    double total = 0;
    for (int i = 0; i < CONFIGURATIONS; i++)
        total += chances[i] = plain_mass(i, lane);
    for (int i = 0; i < CONFIGURATIONS; i++)
        chances[i] /= total;
}

static void masses_match_the_enumeration(void **state)
{
    (void)state;
    for (int seed = 0; seed < 10; seed++) {
        set_up_lanes(seed);
        vfloat total = masses.empty + masses.occupied;
        for (int lane = 0; lane < GSEL_LANES; lane++) {
            double chances[CONFIGURATIONS];
            enumerate(lane, chances);
            assert_near(masses.empty[lane] / total[lane], chances[0], 1e-5);
            for (int x = 0; x < Q; x++) {
                double edge = 0;
                for (int i = 0; i < CONFIGURATIONS; i++)
                    edge += choice_of(i, x) != ABSENT ? chances[i] : 0;
                if (!masses.held[x][lane])
                    assert_near(masses.with_edge[x][lane] / total[lane], edge, 1e-5);
            }
        }
    }
}

static int drawn_configuration(int lane)
{
    int configuration = 0, takers = gsel_visit_users(&visit, GSEL_FIRST_SHARED)[lane];
    for (int x = Q - 1; x >= 0; x--) {
        float weight = visit.groups[x].chosen.weight[lane];
        int choice = visit.groups[x].label[lane] ? LABELLED : weight != 0;
        assert_true(weight == (choice == LABELLED && takers > 1 ? 2 : choice != ABSENT));
        configuration = CHOICES * configuration + (masses.held[x][lane] ? OWN : choice);
    }
    return configuration;
}

static void draws_match_the_enumeration(void **state)
{
    (void)state;
    enum { DRAWS = 40000 };
    static int counts[GSEL_LANES][CONFIGURATIONS];
    set_up_lanes(1);
    vint shared = {0};
    visit.uniforms[GSEL_FOR_SHARING] = vuniform(&visit.lane_rng);
    for (int draw = 0; draw < DRAWS; draw++) {
        vint shares = flip_sharing(&masses, place_of_sharing(&masses), visit.live);
        draw_configuration(&masses, visit.live, visit.live, shares);
        visit.occupied = visit.live;
        shared += vcount(shares);
        for (int lane = 0; lane < GSEL_LANES; lane++)
            counts[lane][drawn_configuration(lane)]++;
    }
    for (int lane = 0; lane < GSEL_LANES; lane++) {
        double chances[CONFIGURATIONS];
        enumerate(lane, chances);
        assert_int_equal(counts[lane][0], 0);
        /* Independent draws would be out by up to a hundred. */
        assert_near(shared[lane], DRAWS * masses.shared[lane] / masses.occupied[lane], 2);
        for (int i = 1; i < CONFIGURATIONS; i++) {
            double expected = DRAWS * chances[i] / (1 - chances[0]);
            assert_near(counts[lane][i], expected, expected > 0 ? 4.5 * sqrt(expected) + 3 : 0);
        }
    }
}

/* Groups 0 and 1 are tied, 2 and 3 are members without a tie, and 4 is an outsider. */
static void a_lone_label_goes_to_an_untied_member_or_to_none(void **state)
{
    (void)state;
    enum { DRAWS = 30000, SET = 3 };
    gsel_learned prior = PRIOR;
    prior.members[SET] = 017;
    prior.label_shares[GSEL_OWN] = 0.3;
    prior.label_shares[2] = 0.1;
    gsel_rng rng = test_rng(2);
    uint8_t labels[Q] = {1, 1, 2, 0, 0};
    gsel_term_state term = {&(uint64_t){037}, NULL, labels};
    int labelled[Q] = {0};
    for (int draw = 0; draw < DRAWS; draw++) {
        gsel_learned_redraw_lone_labels(&prior, term, SET, &rng);
        assert_true(labels[0] == 1 && labels[1] == 1 && labels[2] + labels[3] <= 2 && !labels[4]);
        for (int x = 0; x < Q; x++)
            labelled[x] += labels[x] == 2;
    }
    for (int x = 2; x <= 3; x++)
        assert_near((double)labelled[x] / DRAWS, 0.1 / (0.3 + 2 * 0.1), 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masses_match_the_enumeration),
        cmocka_unit_test(draws_match_the_enumeration),
        cmocka_unit_test(a_lone_label_goes_to_an_untied_member_or_to_none)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
