/* Writes the traffic of one or more ports to a pcap file. */
#ifndef IBIS_CAPTURE_H
#define IBIS_CAPTURE_H

#include <ibis/handler.h>

IBIS_BEGIN_PUBLIC

struct ibis_capture;

typedef void ibis_alarm(void *context);

/* `failed`, if not NULL, is called once, when a write fails. Nothing is written after that. */
struct ibis_capture *ibis_capture_open(const char *path, ibis_alarm *failed, void *context,
                                       ibis_release *release, struct ibis_error *error);
/* Detaches it from every port. It is gone even if this fails. */
bool ibis_capture_close(struct ibis_capture *spent, struct ibis_error *error);
/* Fails if a write has. */
bool ibis_capture_check(const struct ibis_capture *capture, struct ibis_error *error);

bool ibis_capture_attach(struct ibis_capture *capture, struct ibis_port *port, bool show_keys,
                         struct ibis_error *error);
/* Closing a port detaches it too. */
void ibis_capture_detach(struct ibis_capture *capture, const struct ibis_port *port);

IBIS_END_PUBLIC

#endif
