/* The simulator's state, which one lock guards, and the ports of its own process. */
#ifndef IBIS_SIMULATOR_SERVER_H
#define IBIS_SIMULATOR_SERVER_H

#include "simulator/session.h"

#include <ibis/simulator.h>
#include <pthread.h>

/* A session with its way to the program: a connection and an inbox, or in this process a bell. */
struct ibis_guest {
    struct ibis_session session;
    struct ibis_simulator *simulator;
    LIST_ENTRY(ibis_guest) link;

    int bell; /* readable while something has arrived */
    bool plays;

    int connection, inbox;
    uint8_t *input;
    size_t input_size, input_room;
    size_t written; /* of the oldest arrival */
    bool inbox_full;
};

struct ibis_simulator {
    pthread_mutex_t lock;
    pthread_t thread;
    size_t holders;           /* its owner, and each port of this process */
    struct ibis_model *model; /* NULL once it has stopped */
    LIST_HEAD(, ibis_guest) guests;
    int listener, timer, events;
    int players_bell; /* ends any port's wait, so that its script can answer for a node */
    int64_t started_us, now_us, timer_us;
    bool stopping;
    char name[IBIS_SIM_NAME_SIZE];
};

/* Takes the lock, and brings the model up to the present. */
void ibis_simulator_enter(struct ibis_simulator *simulator);
/* Delivers what has become due, and gives up the lock. */
void ibis_simulator_leave(struct ibis_simulator *simulator);
void ibis_simulator_advance(struct ibis_simulator *simulator);
/* Outside the lock. The last holder frees the simulator. */
void ibis_simulator_release(struct ibis_simulator *simulator);

/* Other programs; see connections.c. These need the lock. */
void ibis_guest_accept(struct ibis_simulator *simulator);
void ibis_guest_attend(struct ibis_guest *guest);
void ibis_guest_hang_up(struct ibis_guest *guest);

#endif
