/* One row per prior on terms. GSEL_PRIOR(name) is the gsel_name_prior of
 * src/prior/name_prior_kernel.c.
 */
GSEL_PRIOR(learned)
GSEL_PRIOR(independent)
GSEL_PRIOR(linking)
