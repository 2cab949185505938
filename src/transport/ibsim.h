/* ibsim's own socket protocol: no preload, a real descriptor, and all 256 bytes of a MAD. */
#ifndef IBIS_TRANSPORT_IBSIM_H
#define IBIS_TRANSPORT_IBSIM_H

#include "transport/transport.h"

/* An empty node is the simulator's first. A listener gets the requests sent to its node. */
struct ibis_transport *ibis_ibsim_open(const char *socket_name, const char *node, bool listen,
                                       struct ibis_error *error);

#endif
