/* Queries that got no good answer: which to ask again, and which are gaps. */
#ifndef IBIS_DISCOVER_RETRY_H
#define IBIS_DISCOVER_RETRY_H

#include "discover/state.h"

/* Takes the query over. Its cause and status say what happened. */
void walk_unanswered(struct ibis_walk *walk, struct query *query);
/* Call it when no query is left. */
void walk_retry(struct ibis_walk *walk);
void walk_list_gaps(struct ibis_walk *walk);

#endif
