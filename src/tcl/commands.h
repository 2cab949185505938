/*
 * The commands that take or make Tcl values. SWIG wraps each ibis_cmd_NAME as ibis::c::NAME,
 * beside the library's own functions.
 */
#ifndef IBIS_TCL_COMMANDS_H
#define IBIS_TCL_COMMANDS_H

#include "tcl/events.h"

#include <ibis/collect.h>

/* calls.c */
/*
 * Where a request has -guid or -name, these send nothing and fail with IBIS LOCATE and a list of
 * {request word smp} for the script to fill in. A callback is run as
 * `::ibis::Completed token command result`.
 */
ibis_code ibis_cmd_call(Tcl_Interp *interp, struct ibis_tcl_port *port, Tcl_Obj *words);
/* An empty command blocks. */
ibis_code ibis_cmd_batch(Tcl_Interp *interp, struct ibis_tcl_port *port, Tcl_Obj *requests,
                         Tcl_Obj *command);
ibis_code ibis_cmd_cancel(Tcl_Interp *interp, Tcl_Obj *token, bool only_unsent);
ibis_code ibis_cmd_forget(Tcl_Interp *interp, Tcl_Obj *token);
void ibis_cmd_set_default_port(Tcl_Interp *interp, Tcl_Obj *name);
#ifndef SWIG
void ibis_install_dispatch(Tcl_Interp *interp);
#endif

/* events.c: turns the port for work such as a walk, for about so long. Returns whether it is done.
 */
ibis_code ibis_cmd_run(Tcl_Interp *interp, struct ibis_tcl_port *port, Tcl_Obj *work,
                       uint32_t milliseconds);
/* From now on, the port's handlers also run during any blocking call, and in serve_attended. */
ibis_code ibis_cmd_attend(struct ibis_tcl_port *port);
ibis_code ibis_cmd_serve_attended(Tcl_Interp *interp);
void ibis_cmd_hold_writes(struct ibis_tcl_port *port, bool hold);
/* How often a signal has cancelled the interpreter. Only the ibis program counts that. */
uint32_t ibis_cmd_interrupt_count(Tcl_Interp *interp);

/* decode.c. An empty selection is all fields. */
ibis_code ibis_cmd_decode(Tcl_Interp *interp, const struct ibis_layout *layout, Tcl_Obj *bytes,
                          Tcl_Obj *selection, bool numeric);
ibis_code ibis_cmd_encode(Tcl_Interp *interp, const struct ibis_layout *layout, const char *fields,
                          const uint8_t *bytes, size_t size);
/* Returns the MAD twice: with its keys as zeros, and as ones. */
Tcl_Obj *ibis_cmd_mask_keys(const struct ibis_registry *registry, const uint8_t *mad,
                            size_t mad_size);

/* describe.c */
Tcl_Obj *ibis_cmd_layout_names(Tcl_Interp *interp);
Tcl_Obj *ibis_cmd_register_names(Tcl_Interp *interp);
Tcl_Obj *ibis_cmd_layout(const struct ibis_layout *layout);
/* Owner -> field -> name -> bit, flattened. */
Tcl_Obj *ibis_cmd_capabilities(void);
ibis_code ibis_cmd_class(Tcl_Interp *interp, const char *word);
/* Returns the method's number and name. */
ibis_code ibis_cmd_method(Tcl_Interp *interp, const char *word);
ibis_code ibis_cmd_local_ports(Tcl_Interp *interp);
Tcl_Obj *ibis_cmd_port_info(const struct ibis_port *port);
ibis_code ibis_cmd_number(Tcl_Interp *interp, const char *what, Tcl_Obj *value, uint64_t min,
                          uint64_t max);
/* As ibis_slips, with a limit of at most 3. */
uint32_t ibis_cmd_slips(const char *typed, const char *name, uint32_t limit);
/* Returns the route in its usual spelling. */
ibis_code ibis_cmd_route(Tcl_Interp *interp, const char *text);

/* routing.c: the dicts of `$fabric routing`. `pairs` is how many unknown SLs to list at most. */
ibis_code ibis_cmd_routing_check(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                 const struct ibis_registry *registry, bool multicast,
                                 uint32_t pairs);
ibis_code ibis_cmd_routing_balance(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                   const struct ibis_registry *registry);
ibis_code ibis_cmd_routing_tables(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                  const struct ibis_registry *registry, bool multicast);
ibis_code ibis_cmd_routing_entries(Tcl_Interp *interp, const struct ibis_fabric *fabric,
                                   const struct ibis_registry *registry, bool multicast);

/*
 * differences.c: a flat list of KIND OLDREF NEWREF NUMBERS. `what` is -graph, -routes, or an
 * attribute, of which the bits that are set in `bytes` are ignored.
 */
ibis_code ibis_cmd_differences(Tcl_Interp *interp, const struct ibis_registry *registry,
                               struct ibis_fabric *before, struct ibis_fabric *after,
                               const char *what, const uint8_t *bytes, size_t size);

/* files.c: bounded reading, atomic saving and JSON, for tcl/fabric/files.tcl. */
ibis_code ibis_cmd_file_read(Tcl_Interp *interp, const char *path);
ibis_code ibis_cmd_file_save(Tcl_Interp *interp, const char *path, const uint8_t *bytes,
                             size_t size);
Tcl_Obj *ibis_cmd_file_text(const uint8_t *bytes, size_t size);
ibis_code ibis_cmd_json_parse(Tcl_Interp *interp, const uint8_t *bytes, size_t size);
/* Tcl aborts when memory runs out, so this refuses beforehand. */
ibis_code ibis_cmd_memory_need(Tcl_Interp *interp, uint64_t size);

/* fabric.c. A node is named by its position, and a port by that and its number. */
/* The bytes that Tcl's lists of the fabric's parts would take. */
uint64_t ibis_cmd_fabric_weight(const struct ibis_fabric *fabric);
ibis_code ibis_cmd_fabric_write(Tcl_Interp *interp, const struct ibis_fabric *fabric, bool json);
/* `names` is a dict from GUIDs, as ibis spells them, to aliases. */
ibis_code ibis_cmd_fabric_rename(Tcl_Interp *interp, struct ibis_fabric *fabric, Tcl_Obj *names);
ibis_code ibis_cmd_fabric_reroute(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                                  uint8_t number);
/* KIND is node, port, lid, id, name or route. Returns {position number} pairs, then "more". */
ibis_code ibis_cmd_fabric_find(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *kind,
                               const char *value);

/* columns.c. KIND is ports, nodes, links or endports. With `everywhere`, `of` is ignored. */
ibis_code ibis_cmd_fabric_select(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *kind,
                                 bool everywhere, Tcl_Obj *of);
/* Here and below, an empty modifier is each attribute's usual one. */
ibis_code ibis_cmd_fabric_column(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                                 Tcl_Obj *refs, const char *modifier, bool numeric);
ibis_code ibis_cmd_fabric_filter(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                                 Tcl_Obj *refs, const char *modifier, bool numeric,
                                 const char *test, Tcl_Obj *operand);
/* Takes columns of equal length. Returns their distinct rows, and for each row its index there. */
ibis_code ibis_cmd_distinct_rows(Tcl_Interp *interp, Tcl_Obj *columns);

/* readings.c. An empty attribute confirms the ports instead. */
ibis_code ibis_cmd_collection_choose(Tcl_Interp *interp, struct ibis_collection *collection,
                                     const char *attribute, Tcl_Obj *refs);
ibis_code ibis_cmd_collection_gaps(Tcl_Interp *interp, struct ibis_collection *collection);
/* The name under which it is held, its class, its layout, and whether any port holds it. */
ibis_code ibis_cmd_fabric_subject(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name);
Tcl_Obj *ibis_cmd_fabric_attributes(struct ibis_fabric *fabric);
ibis_code ibis_cmd_fabric_readings(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                                   uint32_t position, uint8_t number);
ibis_code ibis_cmd_fabric_table(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                                uint32_t position, uint8_t number);
ibis_code ibis_cmd_fabric_put(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *name,
                              uint32_t position, uint8_t number, uint32_t modifier,
                              uint64_t time_us, const uint8_t *bytes, size_t size);

/* fabric_dicts.c: the dicts of docs/fabric.md. */
ibis_code ibis_cmd_fabric_summary(Tcl_Interp *interp, struct ibis_fabric *fabric);
ibis_code ibis_cmd_fabric_node_dict(Tcl_Interp *interp, struct ibis_fabric *fabric,
                                    uint32_t position);
ibis_code ibis_cmd_fabric_port(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t position,
                               uint8_t number);
/* An empty type is any. */
ibis_code ibis_cmd_fabric_nodes(Tcl_Interp *interp, struct ibis_fabric *fabric, const char *type);
/* Of the nodes from `first` to `last`. */
ibis_code ibis_cmd_fabric_ports(Tcl_Interp *interp, struct ibis_fabric *fabric, uint32_t first,
                                uint32_t last);
ibis_code ibis_cmd_fabric_links(Tcl_Interp *interp, struct ibis_fabric *fabric);
ibis_code ibis_cmd_fabric_gaps(Tcl_Interp *interp, struct ibis_fabric *fabric);
ibis_code ibis_cmd_fabric_duplicates(Tcl_Interp *interp, struct ibis_fabric *fabric);

#endif
