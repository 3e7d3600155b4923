/* MPI calls that any thread may make, and that wait without burning a core. */
#ifndef GSEL_ENGINE_COMM_H
#define GSEL_ENGINE_COMM_H

#include <stdbool.h>

#include "base/bytes.h"
#include "base/team.h"
#include "engine/cores.h"

/* Starts MPI and makes `world` a team of all ranks, each with its share of its node's cores. */
gsel_status gsel_comm_start(gsel_team *world, gsel_node_share *node, gsel_error *err);
void gsel_comm_end(gsel_team *world);

/* Collective: a team of the ranks that give the same `colour`. Free it before the end. */
gsel_team gsel_comm_split(const gsel_team *world, int colour);
void gsel_comm_free(gsel_team *team);

/* For a failure that the other ranks cannot be told of. The launcher ends them. */
_Noreturn void gsel_comm_abort(const char *message);

enum { GSEL_ANY = -1 };

typedef struct gsel_envelope {
    int rank, tag;
} gsel_envelope;

/* Between ranks of the world. A message is under 2 GB. */
void gsel_comm_send(gsel_envelope to, const gsel_bytes *message);

/* Replaces the message and returns its sender; either part of `from` may be GSEL_ANY. */
gsel_envelope gsel_comm_receive(gsel_envelope from, gsel_bytes *message);

#endif
