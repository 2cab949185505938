/* The kernel's MAD devices, through libibumad. */
#ifndef IBIS_TRANSPORT_UMAD_H
#define IBIS_TRANSPORT_UMAD_H

#include "transport/choice.h"

/* The caller frees list->ports. A device that cannot be read is listed with its errnum. */
bool ibis_umad_list(struct ibis_port_list *list, struct ibis_error *error);

#endif
