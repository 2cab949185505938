/* What the readers of files share: links that each end must state, and state alike. */
#ifndef IBIS_FORMATS_READER_H
#define IBIS_FORMATS_READER_H

#include "formats/formats.h"

/* A port as a file refers to it, perhaps before describing its node. */
struct ibis_reference {
    uint64_t guid;
    uint32_t instance; /* from 1 */
    uint8_t type;      /* 0: any */
    uint8_t number;
    bool by_port_guid;
};

/* One end's account of a link. */
struct ibis_claim {
    struct ibis_node_port *port;
    struct ibis_reference peer;
    uint64_t peer_guid;            /* 0: not given */
    struct ibis_scanner peer_name; /* NULL: not given */
    int32_t peer_lid;
    uint32_t line;
};

struct ibis_stated_gap {
    struct ibis_gap gap;
    struct ibis_reference at; /* instance 0: a warning's, or nowhere */
    uint32_t line;
    bool by_route; /* of `at`, only the port's number is known */
};

struct ibis_reader {
    struct ibis_fabric *fabric;
    struct ibis_error *error;
    struct ibis_index nodes;
    struct ibis_claim *claims;
    size_t claim_count, claim_room;
    struct ibis_stated_gap *gaps;
    size_t gap_count, gap_room;
    struct ibis_node *start; /* where warnings' routes begin, if the fabric has no root */
    bool past_banner;
};

bool ibis_reader_open(struct ibis_reader *reader, enum ibis_source source,
                      struct ibis_error *error);
/* Returns the sealed fabric with its gaps if `sound`, and frees everything else. */
struct ibis_fabric *ibis_reader_close(struct ibis_reader *reader, bool sound);

struct ibis_node *ibis_reader_add_node(struct ibis_reader *reader, const struct ibis_reference *id,
                                       uint8_t port_count, uint32_t line);
bool ibis_reader_describe(struct ibis_reader *reader, struct ibis_node *node,
                          struct ibis_scanner name, uint32_t line);
/* Makes a node known by a port's GUID. */
bool ibis_reader_add_port_guid(struct ibis_reader *reader, struct ibis_node_port *port);
/* Marks a port as listed, which it may be only once. */
struct ibis_node_port *ibis_reader_list_port(struct ibis_reader *reader, struct ibis_node *node,
                                             uint64_t number, uint32_t line);
bool ibis_reader_claim(struct ibis_reader *reader, const struct ibis_claim *claim);
bool ibis_reader_add_gap(struct ibis_reader *reader, const struct ibis_stated_gap *gap);
struct ibis_node_port *ibis_reader_find(struct ibis_reader *reader,
                                        const struct ibis_reference *reference, uint32_t line);
struct ibis_reading;
bool ibis_reader_put(struct ibis_reader *reader, struct ibis_node_port *port, const char *name,
                     const struct ibis_reading *reading, uint32_t line);
/* Once all nodes are there: makes the links. */
bool ibis_reader_resolve(struct ibis_reader *reader);

/* remarks.c: notes, and lines that are no part of the fabric. */
void ibis_reader_note(struct ibis_reader *reader, uint32_t line, const char *what,
                      struct ibis_scanner text);
/* Makes a gap of the warning in a line, if there is one. */
bool ibis_reader_heed(struct ibis_reader *reader, struct ibis_scanner line, uint32_t number);
/* The same for the latest line, which otherwise gets a note if it is past the banner. */
bool ibis_reader_pass_over(struct ibis_reader *reader, const struct ibis_lines *lines,
                           struct ibis_scanner line);
/* Finds a warning's port, once the links and the root are there. */
void ibis_reader_place_warning(struct ibis_reader *reader, struct ibis_stated_gap *stated);

/* chassis.c: adds the routers that are cabled to, but not described. */
bool ibis_reader_add_chassis_routers(struct ibis_reader *reader);

/* formats.c: whether a text is JSON. */
bool ibis_begins_json(struct ibis_scanner text);
bool ibis_names_our_format(struct ibis_scanner text);

/* ports_reader.c: the form of `ibnetdiscover --ports`. */
bool ibis_is_ports_line(struct ibis_scanner line);
bool ibis_read_ports_form(struct ibis_reader *reader, struct ibis_lines lines);

/* text_reader.c: whether a line begins a node of the default form. */
bool ibis_is_node_line(struct ibis_scanner line);

/* lmc.c: gives the adapters of a sealed fabric the LMC that its tables show. */
void ibis_infer_lmc(struct ibis_fabric *fabric);

/* lst_reader.c: the .lst of OpenSM and ibdiagnet. */
bool ibis_is_lst_line(struct ibis_scanner line);
bool ibis_read_lst_line(struct ibis_reader *reader, const struct ibis_lines *lines,
                        struct ibis_scanner line);

/* tables_reader.c: forwarding tables, for a sealed fabric, or for an empty one that gets switches.
 */
bool ibis_is_table_heading(struct ibis_scanner line);
bool ibis_read_tables(struct ibis_reader *reader, struct ibis_input *input, unsigned margin);
/* Gives a switch that has no multicast table an empty one. */
bool ibis_reader_no_groups(struct ibis_reader *reader, struct ibis_node *node);

/* readings.c: all that a snapshot holds beyond the walk, as one JSON object. */
struct ibis_json_stream;
bool ibis_read_readings(struct ibis_reader *reader, struct ibis_json_stream *stream);
void ibis_write_readings(const struct ibis_fabric *fabric, FILE *out);

/* foreign.c: if the text is of a format that we know and do not read, makes the error say so. */
void ibis_name_foreign(struct ibis_scanner text, struct ibis_error *error);

#endif
