#include "prior/settings.h"

const gsel_setting gsel_independent_settings[] = {
    {"edge_prior", GSEL_REAL, "0.2", 0, 1, true, .help = "prior probability of each edge"},
    {0},
};

const gsel_setting gsel_linking_settings[] = {
    {"nu_a", GSEL_REAL, "1", 0.01, 1000,
     .help = "first shape of the beta prior on a term's density"},
    {"nu_b", GSEL_REAL, "3", 0.01, 1000, .help = "second shape of that prior"},
    {"theta_shape", GSEL_REAL, "1", 0.01, 1000,
     .help = "shape of the gamma prior on the strength of a link between groups"},
    {"theta_rate", GSEL_REAL, "2", 0.01, 1000, .help = "rate of that prior"},
    {"link_prior", GSEL_REAL, "0.6", 0, 1, true,
     .help = "prior probability that two groups are linked"},
    {0},
};

const gsel_setting gsel_prior_choice_settings[] = {
    {"prior", GSEL_CHOICE, "learned", .choices = "learned, independent",
     .help = "learn the density, the size of weights and ties between groups, or fix them"},
    {"edge_prior", GSEL_REAL, "0.2", 0, 1, true,
     .help = "prior probability of each edge, with prior=independent"},
    {"slab_variance", GSEL_REAL, NULL, 1e-4, 100,
     .help = "prior variance of a weight that is not zero, with prior=independent; by default what "
             "the learned prior expects"},
    {0},
};
