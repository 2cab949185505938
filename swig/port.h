/* An engine as a script holds it. */
#ifndef IBIS_SWIG_PORT_H
#define IBIS_SWIG_PORT_H

#include "engine/engine.h"
#include "swig/binding.h"

struct ibis_port;

extern const struct ibis_handle_kind ibis_port_kind;

/* NULL once the port is closed, which only a holder of Tcl_Preserve can see. */
struct ibis_engine *ibis_port_engine(const struct ibis_port *port);

/*
 * Turns the engine until `finished`, without running the event loop. Taps and a loop's far end run
 * between turns, and may close the port, so hold it with Tcl_Preserve. Fails on Ctrl-C, and if the
 * port closes or breaks with the work unfinished.
 */
ibis_code ibis_port_run(struct ibis_port *port, bool (*finished)(void *context), void *context);

ibis_code ibis_cmd_local_ports(Tcl_Interp *interp);
/* An empty name, a number of 255 and a GUID of 0 each mean any. */
ibis_code ibis_cmd_open_umad(Tcl_Interp *interp, const char *ca, uint8_t number, uint64_t guid,
                             uint64_t m_key);
ibis_code ibis_cmd_open_ibsim(Tcl_Interp *interp, const char *socket_name, const char *node,
                              bool listen);
/* The peer gets the handle, each MAD and its address. An empty one makes the loop a mirror. */
ibis_code ibis_cmd_open_loop(Tcl_Interp *interp, Tcl_Obj *peer, uint8_t number, uint16_t lid,
                             uint16_t sm_lid, uint64_t guid, uint8_t state);
ibis_code ibis_cmd_close(Tcl_Interp *interp, Tcl_Obj *handle);

ibis_code ibis_cmd_port_info(Tcl_Interp *interp, struct ibis_port *port);
ibis_code ibis_cmd_stats(Tcl_Interp *interp, struct ibis_port *port);
ibis_code ibis_cmd_configure(Tcl_Interp *interp, struct ibis_port *port, uint32_t timeout_ms,
                             uint32_t retries, uint32_t window, uint32_t max_window,
                             uint32_t gsi_window, uint16_t pkey, uint32_t drop_ppm, uint64_t seed,
                             bool read_only, Tcl_Obj *keys);
ibis_code ibis_cmd_set_issm(Tcl_Interp *interp, struct ibis_port *port, bool on);

#endif
