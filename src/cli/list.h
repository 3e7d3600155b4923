/* One line per command, in the order that users see. Each is defined in its own file. */

/* Studies */
GSEL_COMMAND(gsel_run_command)
GSEL_COMMAND(gsel_merge_command)
GSEL_COMMAND(gsel_simulate_command)

/* A data set */
GSEL_COMMAND(gsel_fit_command)

/* Results */
GSEL_COMMAND(gsel_report_command)
GSEL_COMMAND(gsel_export_command)
GSEL_COMMAND(gsel_score_command)

/* Profile graphs */
GSEL_COMMAND(gsel_graph_command)

/* Reference */
GSEL_COMMAND(gsel_methods_command)
