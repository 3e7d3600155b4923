/* Scattered pairs (5a): each group has the edge or not as if by a coin. Without them, an edge that
 * half of the groups have would need a subset of its own, or would pass its dropouts on to every
 * other edge, and a chain would be slow to move between those two accounts. */
#ifndef GSEL_GAUSSIAN_SCATTERED_H
#define GSEL_GAUSSIAN_SCATTERED_H

#include "gaussian/chain.h"

/* The first shape of the beta prior on their share; 0 if the groups are too few to need them. */
double gsel_scattered_count(int q);

/* A group's chance of this mark in a scattered pair. */
double gsel_scattered_chance(int mark);

/* Draws whether a pair with an edge is scattered. `term` holds the same marks. */
bool gsel_scattered_draw(const gsel_graph_chain *chain, const uint8_t *marks, gsel_term_state term);

/* Given how many pairs have an edge and how many of those are scattered, draws the same for the
 * empty pairs and then the share. Returns the number of all scattered pairs. */
size_t gsel_scattered_update(const gsel_graph_chain *chain, size_t occupied, size_t scattered);

#endif
