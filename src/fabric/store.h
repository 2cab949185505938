/*
 * Every attribute that was read from a fabric, or the gap that explains its absence.
 *
 * A reading is found by its port, its attribute's name and its modifier:
 * - An attribute with a `port` modifier is held by that port. Any other is held by the port whose
 *   agent answered: a switch's port 0, or the adapter's port that the request entered by. One that
 *   is the same for a whole adapter is held by its slot 0, where its ports find it too.
 * - The name is the layout's, in any letter case, so a declared attribute needs no layout to be
 *   kept. A layout of several classes has its class before it: "Perf:ClassPortInfo".
 * - The modifier is the MAD's, with the bits of the port cleared. A value that travels in the
 *   payload joins it if its modifier is declared with a shift and a width.
 * - An SA table is one reading, held by the port that asked (the fabric's origin): its records end
 *   to end, each of its layout's size. A register has its own name, and its page as the modifier.
 */
#ifndef IBIS_FABRIC_STORE_H
#define IBIS_FABRIC_STORE_H

#include "fabric/fabric.h"
#include "mad/layout.h"

enum {
    IBIS_MAX_STORED_NAMES = 1024,
    IBIS_STORED_NAME_SIZE = 96,
    IBIS_MAX_READING_SIZE = 1 << 26,
};

struct ibis_reading {
    const uint8_t *data; /* NULL for a gap; from the store, it lasts until its port's next put */
    size_t size;
    int64_t time_us; /* Unix time; 0 if unknown */
    uint32_t modifier;
    enum ibis_cause cause; /* of a gap */
    uint16_t status;       /* of a refusal */
};

/*
 * Copies the reading in, in place of any earlier one. With a layout, its keys are left out.
 * The attributes of the walk go where the walk puts them. Fails past the limits.
 */
bool ibis_store_put(struct ibis_fabric *fabric, struct ibis_node_port *port, const char *name,
                    const struct ibis_layout *layout, const struct ibis_reading *reading,
                    struct ibis_error *error);

/* Finds the walk's attributes too. What nobody asked for is a gap, IBIS_GAP_UNREAD. */
struct ibis_reading ibis_store_get(const struct ibis_fabric *fabric,
                                   const struct ibis_node_port *port, const char *name,
                                   uint32_t modifier);

/* The readings that were put at this very port, by rising modifier. False past the last. */
bool ibis_store_at(const struct ibis_node_port *port, const char *name, size_t index,
                   struct ibis_reading *reading);
/* Forgets those readings. */
void ibis_store_drop(struct ibis_node_port *port, const char *name);

/* Makes them the port's readings of another name too. */
bool ibis_store_copy(struct ibis_fabric *fabric, struct ibis_node_port *port, const char *name,
                     const char *copy, struct ibis_error *error);

/* Whether the name has been put, as a reading or as a gap, or is one of a walk that was made. */
bool ibis_store_holds(const struct ibis_fabric *fabric, const char *name);
/* The names that have been put, but for the walk's, in alphabetical order. NULL past the last. */
const char *ibis_store_name(const struct ibis_fabric *fabric, size_t index);

/* The name under which an attribute of that class is held. */
void ibis_store_name_of(const struct ibis_layout *layout, uint8_t mgmt_class,
                        char name[IBIS_STORED_NAME_SIZE]);
/* The layout's `port` modifier, or NULL. */
const struct ibis_modifier *ibis_port_modifier(const struct ibis_layout *layout);
/*
 * Parts a request's modifier and attribute into the port that they name, or -1 if the layout names
 * none, and the modifier under which the answer is held.
 */
uint32_t ibis_store_modifier_of(const struct ibis_layout *layout, uint32_t modifier,
                                const uint8_t *data, int *port);

/* Part of sealing: lets ibis_store_get explain what the walk could not read. */
bool ibis_store_note_gaps(struct ibis_fabric *fabric, struct ibis_error *error);
void ibis_store_free(struct ibis_fabric *fabric);

#endif
