/* One line per simulator. Each is defined in its own file. */

/* Binary data */
GSEL_SIMULATOR(gsel_ising_simulator)

/* Profile graphs */
GSEL_SIMULATOR(gsel_profile_simulator)

/* Covariate-adjusted graphs */
GSEL_SIMULATOR(gsel_covariate_simulator)
