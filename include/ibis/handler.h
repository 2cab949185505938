/* What arrives unasked, by class and attribute; and taps, which see every MAD. */
#ifndef IBIS_HANDLER_H
#define IBIS_HANDLER_H

#include <ibis/port.h>

IBIS_BEGIN_PUBLIC

/* Where a MAD came from or goes to. It lasts for one callback, like the MAD. */
struct ibis_address;

enum { IBIS_ANY_ATTRIBUTE = 0x10000 };

typedef void ibis_receiver(struct ibis_port *port, const uint8_t *mad, size_t size,
                           const struct ibis_address *address, bool outgoing, void *context);
/* Called once the library needs a context no more, also after a failure. It may be NULL. */
typedef void ibis_release(void *context);

/*
 * Claims a method of a class from the kernel, and gives its MADs with this attribute to `receive`.
 * Version 0 is the class's usual one, and only classes 0x30 to 0x4f have an OUI. Binding the same
 * again replaces the receiver, and NULL unbinds it. A Get or Set that no receiver takes is refused.
 */
bool ibis_port_on(struct ibis_port *port, uint8_t mgmt_class, uint8_t version, uint32_t oui,
                  uint8_t method, uint32_t attribute, ibis_receiver *receive, void *context,
                  ibis_release *release, struct ibis_error *error);
/*
 * Answers a MAD that a receiver got. The bytes go at `offset`, or with 0 where the class has its
 * data; by RMPP if they exceed one MAD. A record size makes them an SA table.
 */
bool ibis_port_respond(struct ibis_port *port, const uint8_t *mad, size_t mad_size,
                       const struct ibis_address *address, uint16_t status, uint8_t offset,
                       const uint8_t *bytes, size_t size, uint16_t record_size,
                       struct ibis_error *error);
/* Shows `observe` every MAD that leaves or arrives. A port has one such tap; NULL removes it. */
bool ibis_port_tap(struct ibis_port *port, ibis_receiver *observe, void *context,
                   ibis_release *release, struct ibis_error *error);

/* For a port of the loop transport: gives what it sends to `observe`, and not back to itself. */
bool ibis_port_far_end(struct ibis_port *port, ibis_receiver *observe, void *context,
                       ibis_release *release, struct ibis_error *error);
/* Likewise: makes a MAD arrive, or the kernel's report that it was not delivered. */
bool ibis_port_inject(struct ibis_port *port, const uint8_t *mad, size_t mad_size,
                      const struct ibis_address *address, uint32_t delay_ms, bool undelivered,
                      struct ibis_error *error);

uint16_t ibis_address_lid(const struct ibis_address *address);

IBIS_END_PUBLIC

#endif
