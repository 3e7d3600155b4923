/* The prior on a chain's marks: the learned prior of prior/learned.h with a term for each pair, or
 * else independent edges. */
#ifndef GSEL_GAUSSIAN_MARK_PRIOR_H
#define GSEL_GAUSSIAN_MARK_PRIOR_H

#include "gaussian/chain.h"

/* Draws the parameters that a chain starts from. */
void gsel_mark_prior_start(const gsel_graph_chain *chain);

/* Brings the workspace's table up to date with the parameters. */
void gsel_mark_prior_tabulate(const gsel_graph_chain *chain);

/* Redraws the parameters of a learned prior, and tabulates them. If `tries_member`, the next call
 * also lets a group join or leave a subset with all its ties. */
void gsel_mark_prior_update(const gsel_graph_chain *chain, gsel_phase phase, bool tries_member);

#endif
