/* The names that a misspelt word may have meant. */
#ifndef IBIS_MAD_SPELLING_H
#define IBIS_MAD_SPELLING_H

#include "mad/error.h"

/* How many letters must be added, dropped, changed or swapped, in any case; at most limit + 1. */
unsigned ibis_slips(const char *typed, const char *name, unsigned limit);
/* Adds `name` to the error's message if what was typed is a part of it, or nearly it. */
void ibis_offer_name(struct ibis_error *error, const char *typed, const char *name,
                     unsigned *offered);

#endif
