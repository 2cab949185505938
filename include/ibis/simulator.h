/*
 * A running model of a fabric. It answers from a thread of its own, so other programs are served
 * whatever its owner is doing. A port opens on it with {"-transport", "model", "-socket", NAME}.
 */
#ifndef IBIS_SIMULATOR_H
#define IBIS_SIMULATOR_H

#include <ibis/fabric.h>

IBIS_BEGIN_PUBLIC

struct ibis_simulator;

/*
 * Starts as just powered on, or with the states, LIDs, tables and counters that the fabric holds.
 * The fabric may then be freed.
 */
struct ibis_simulator *ibis_simulator_start(const struct ibis_fabric *fabric, bool as_recorded,
                                            struct ibis_error *error);
/* Ports that are still open on it fail with IBIS_FAULT_CLOSED from now on. */
void ibis_simulator_stop(struct ibis_simulator *spent);
/* The name of its socket, which serves only processes of the same user. */
const char *ibis_simulator_socket(const struct ibis_simulator *simulator);

/*
 * Runs one command, such as {"unlink", "leaf-0-0", "3", NULL}. The command `help` lists them.
 * The caller frees the result.
 */
char *ibis_simulator_control(struct ibis_simulator *simulator, const char *const words[],
                             struct ibis_error *error);

/*
 * Sends a node's requests for one attribute to the port that was opened with "-socket NAME/agent"
 * and this `node`. That port's handlers then answer in place of the node's own agent.
 */
bool ibis_simulator_play(struct ibis_simulator *simulator, const char *node, uint8_t mgmt_class,
                         uint16_t attribute, bool wanted, struct ibis_error *error);

IBIS_END_PUBLIC

#endif
