/* One line per command, in the order that users see. Each is defined in its own file. */

/* Studies */

/* A data set */

/* Results */
GSEL_COMMAND(gsel_score_command)

/* Profile graphs */

/* Reference */
GSEL_COMMAND(gsel_methods_command)
