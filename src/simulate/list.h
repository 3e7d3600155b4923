/* One line per simulator. Each is defined in its own file. */

/* Binary data */

/* Profile graphs */

/* Covariate-adjusted graphs */
GSEL_SIMULATOR(gsel_covariate_simulator)
