/*
 * Agents that answer from a fabric: MADs in, MADs out. The model does no I/O and reads no clock.
 * Its time is in microseconds, starts at 0, and moves only by ibis_model_advance.
 */
#ifndef IBIS_MODEL_MODEL_H
#define IBIS_MODEL_MODEL_H

#include "mad/packet.h"

#include <ibis/fabric.h>

enum { IBIS_MODEL_ANY_PORT = -1 };
#define IBIS_MODEL_NEVER INT64_MAX

struct ibis_model;
struct ibis_model_client;

enum ibis_model_start {
    IBIS_MODEL_POWERED_ON,  /* links in Init, no LIDs, empty tables */
    IBIS_MODEL_AS_RECORDED, /* the states, LIDs, tables and counters that the fabric holds */
};

/* The model copies what it needs, so the fabric may be freed. */
struct ibis_model *ibis_model_create(const struct ibis_fabric *fabric, enum ibis_model_start start,
                                     struct ibis_error *error);
/* Frees its clients too. */
void ibis_model_free(struct ibis_model *model);

/* Delivers all that is due by `now_us`. Only this calls a client's callback. */
void ibis_model_advance(struct ibis_model *model, int64_t now_us);
/* When ibis_model_advance next has work, which may be at once, or IBIS_MODEL_NEVER. */
int64_t ibis_model_next_wake(const struct ibis_model *model);

/*
 * The packet lasts for the call. Its address is the sender's, as the kernel reports it: the LID
 * (permissive after a directed route), QP, SL, P_Key, GRH, and our own path bits. The callback may
 * do anything but advance or free the model.
 */
typedef void ibis_model_deliver(void *context, const struct ibis_packet *packet);

/*
 * A client is a program's hold on a local port. `node` is a description, a mapped name, the GUID
 * of a node or port, a LID, or "#N" for the fabric's node N; NULL is the fabric's origin, or else
 * its first adapter. IBIS_MODEL_ANY_PORT is a switch's port 0, or an adapter's first port with a
 * cable.
 */
struct ibis_model_client *ibis_model_attach(struct ibis_model *model, const char *node, int port,
                                            ibis_model_deliver *deliver, void *context,
                                            struct ibis_error *error);
/* Gives up IsSM, its claims and its parts. What is on its way to it is dropped. */
void ibis_model_detach(struct ibis_model_client *client);

/* The local port as it is now. */
void ibis_model_local_port(const struct ibis_model_client *client, struct ibis_local_port *local);
/*
 * What a kernel shows of the local port: NodeInfo, NodeDescription, PortInfo, or a block of
 * PKeyTable or GUIDInfo. No key or fault applies. False if there is no such attribute or block.
 */
bool ibis_model_local_attribute(const struct ibis_model_client *client, uint16_t attribute,
                                uint32_t modifier, uint8_t data[IBIS_SMP_DATA_SIZE]);
/* Sets or clears IsSM, which sends trap 144. Fails with EAGAIN if another client holds it. */
bool ibis_model_set_issm(struct ibis_model_client *client, bool on, struct ibis_error *error);

/*
 * Requests that reach the client's port, and that no built-in agent takes, go to the client that
 * has claimed their class, version, OUI and method. Fails with EINVAL if another client has.
 * Class 0 claims whatever is left.
 */
bool ibis_model_claim(struct ibis_model_client *client, uint8_t mgmt_class, uint8_t version,
                      uint32_t oui, uint8_t method, bool wanted, struct ibis_error *error);
/*
 * Has the client play one attribute of its node, whichever port is asked and whether or not a
 * built-in agent knows it. Either class of SMP stands for both. Keys and faults apply first. The
 * client gets the request and sends the response. A Get holds the built-in answer as its data, if
 * there is one; a Set changes nothing in the model. Attribute 0 is all of the class.
 */
bool ibis_model_play(struct ibis_model_client *client, uint8_t mgmt_class, uint16_t attribute,
                     bool wanted, struct ibis_error *error);

/*
 * Sends a MAD, or a whole message of any length that only another client can take. A directed route
 * is read from the MAD, and the address gives the LID. The top 16 bits of a request's transaction
 * ID are replaced, to lead the response back here. What is lost on the way is lost in silence, so
 * timeouts are the caller's. Fails with EINVAL where the kernel would refuse to send.
 */
bool ibis_model_send(struct ibis_model_client *client, const struct ibis_packet *packet,
                     struct ibis_error *error);

/*
 * Runs one command, whose words end with NULL, and returns text that the caller frees: empty, or a
 * Tcl list. A refusal changes nothing. NODE is as for ibis_model_attach. A PORT of "all" is every
 * port. The command `help` lists them all. They act at the time of the last ibis_model_advance.
 */
char *ibis_model_control(struct ibis_model *model, const char *const words[],
                         struct ibis_error *error);

#endif
