/* One line per command, in the order that users see. Each is defined in its own file. */

/* Studies */

/* A data set */

/* Results */

/* Profile graphs */

/* Reference */
