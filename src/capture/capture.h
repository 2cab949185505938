/* Writes the traffic of one or more engines to a pcap file. */
#ifndef IBIS_CAPTURE_CAPTURE_H
#define IBIS_CAPTURE_CAPTURE_H

#include "engine/engine.h"
#include "mad/layout.h"

struct ibis_capture;

/* `failed` is called once, inside an engine, when a write fails. Nothing is written after that. */
struct ibis_capture *ibis_capture_open(const char *path, void (*failed)(void *context),
                                       void *context, struct ibis_error *error);
/* Detaches it from every engine. Returns 0, or the errno of closing the file. */
int ibis_capture_close(struct ibis_capture *capture);
/* The errno of the write that failed, or 0. */
int ibis_capture_failure(const struct ibis_capture *capture);

/* Zeroes the keys that the registry knows of. Without a registry, keys stay as they are. */
bool ibis_capture_attach(struct ibis_capture *capture, struct ibis_engine *engine,
                         const struct ibis_registry *registry, struct ibis_error *error);
/* Closing an engine detaches it too. */
void ibis_capture_detach(struct ibis_capture *capture, const struct ibis_engine *engine);

#endif
