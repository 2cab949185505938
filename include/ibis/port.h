/* A local port. It lives in its caller's loop: nothing happens outside the calls made on it. */
#ifndef IBIS_PORT_H
#define IBIS_PORT_H

#include <ibis/attribute.h>

IBIS_BEGIN_PUBLIC

struct ibis_port;

/*
 * `options` are those of `ibis open`, as names and values that end with NULL: {"-ca", "mlx5_0:1",
 * "-readonly", "1", NULL}. With NULL for them, the first usable port opens with the defaults.
 */
struct ibis_port *ibis_port_open(const struct ibis_registry *registry, const char *const options[],
                                 struct ibis_error *error);
/* Ends what is pending with IBIS_FAULT_CLOSED. */
void ibis_port_close(struct ibis_port *spent);
/* A failure changes nothing. */
bool ibis_port_configure(struct ibis_port *port, const char *const options[],
                         struct ibis_error *error);
bool ibis_port_set_issm(struct ibis_port *port, bool on, struct ibis_error *error);
/* NULL past the last transport. */
const char *ibis_transport_name(size_t index);

/* Reads the local port's address and state again, which a subnet manager may have changed. */
bool ibis_port_refresh(struct ibis_port *port, struct ibis_error *error);
uint64_t ibis_port_guid(const struct ibis_port *port);
uint16_t ibis_port_lid(const struct ibis_port *port);
uint16_t ibis_port_sm_lid(const struct ibis_port *port);

/* The counters of `ibis stats`. Past the last, the name is NULL and the count 0. */
const char *ibis_counter_name(size_t index);
uint64_t ibis_port_counter(const struct ibis_port *port, size_t index);

/* Sends what the windows allow, waits up to `wait_us` for traffic, and runs the callbacks. */
void ibis_port_process(struct ibis_port *port, int64_t wait_us);
/* Microseconds until ibis_port_process has work even without traffic, or -1 for never. */
int64_t ibis_port_next_wake(const struct ibis_port *port);
/* The descriptors to watch for input; -1 past the last. A port that has none must be polled. */
int ibis_port_descriptor(const struct ibis_port *port, size_t index);

IBIS_END_PUBLIC

#endif
