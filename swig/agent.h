/* Scripts on the receiving side: handlers and their answers, taps, and a loop's far end. */
#ifndef IBIS_SWIG_AGENT_H
#define IBIS_SWIG_AGENT_H

#include "swig/port.h"

/*
 * The prefix gets the MAD and its address. An attribute of 0x10000 is any. Binding the same
 * service and attribute again replaces the prefix, and an empty one unbinds.
 */
ibis_code ibis_cmd_bind(Tcl_Interp *interp, struct ibis_port *port, uint8_t mgmt_class,
                        uint8_t version, uint32_t oui, uint8_t method, uint32_t attribute,
                        Tcl_Obj *prefix);
/* Answers the request with the data at the offset. A record size makes it an SA table. */
ibis_code ibis_cmd_respond(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *request,
                           Tcl_Obj *address, uint16_t status, uint8_t offset, Tcl_Obj *data,
                           uint16_t record_size);
/* The prefix gets "in" or "out", the MAD and its address. An empty one removes the tap. */
ibis_code ibis_cmd_tap(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *prefix);
ibis_code ibis_cmd_inject(Tcl_Interp *interp, struct ibis_port *port, Tcl_Obj *mad,
                          Tcl_Obj *address, uint32_t delay_ms, bool undelivered);

#endif
