/* One line per method, in the order that users see. Each is defined in its own file. */

/* Binary data */

/* Binary data, exact likelihood */

/* Binary data, penalised */

/* Profile graphs */

/* Covariate-adjusted graphs */

/* Their penalised competitors */
