#include "simulator/server.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

enum { STACK_SIZE = 1 << 20, TURNS = 64 };

static int64_t clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void set_timer(struct ibis_simulator *simulator, int64_t due_us)
{
    const int64_t at = simulator->started_us + due_us;
    const struct itimerspec when = {.it_value = {at / 1000000, at % 1000000 * 1000}};
    simulator->timer_us = due_us;
    timerfd_settime(simulator->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

void ibis_simulator_advance(struct ibis_simulator *simulator)
{
    if (simulator->model == NULL)
        return;
    simulator->now_us = clock_us() - simulator->started_us;
    ibis_model_advance(simulator->model, simulator->now_us);
}

void ibis_simulator_enter(struct ibis_simulator *simulator)
{
    pthread_mutex_lock(&simulator->lock);
    ibis_simulator_advance(simulator);
}

/* The timer is only ever brought forward, so a request that is answered in time costs no call. */
static void wake_by(struct ibis_simulator *simulator, int64_t due_us)
{
    if (due_us < simulator->timer_us)
        set_timer(simulator, due_us);
}

void ibis_simulator_leave(struct ibis_simulator *simulator)
{
    if (simulator->model != NULL) {
        if (ibis_model_next_wake(simulator->model) <= simulator->now_us)
            ibis_simulator_advance(simulator);
        int64_t due_us = ibis_model_next_wake(simulator->model);
        const struct ibis_guest *guest = NULL;
        LIST_FOREACH (guest, &simulator->guests, link)
            due_us = MIN(due_us, ibis_session_next_wake(&guest->session));
        wake_by(simulator, due_us);
    }
    pthread_mutex_unlock(&simulator->lock);
}

/* The model has advanced first, so no response that was due in time counts as lost. */
static void expire(struct ibis_simulator *simulator)
{
    uint64_t ticks = 0;
    if (read(simulator->timer, &ticks, sizeof ticks) < 0)
        return;
    simulator->timer_us = IBIS_MODEL_NEVER;
    ibis_simulator_advance(simulator);
    struct ibis_guest *guest = NULL;
    LIST_FOREACH (guest, &simulator->guests, link)
        ibis_session_expire(&guest->session, simulator->now_us);
}

/* One event at a time, since serving it may free the guest of the next. */
static bool serve_event(struct ibis_simulator *simulator)
{
    struct epoll_event event;
    if (epoll_wait(simulator->events, &event, 1, 0) != 1)
        return false;
    if (event.data.ptr == &simulator->timer)
        expire(simulator);
    else if (event.data.ptr == &simulator->listener)
        ibis_guest_accept(simulator);
    else
        ibis_guest_attend(event.data.ptr);
    return true;
}

static void *run(void *context)
{
    struct ibis_simulator *simulator = context;
    for (bool stopping = false; !stopping;) {
        poll(&(struct pollfd){simulator->events, POLLIN, 0}, 1, -1);
        ibis_simulator_enter(simulator);
        stopping = simulator->stopping;
        serve_event(simulator);
        ibis_simulator_leave(simulator);
    }
    return NULL;
}

/* An event names its descriptor by where that is kept. */
static bool watch(const struct ibis_simulator *simulator, void *descriptor)
{
    struct epoll_event event = {EPOLLIN, {.ptr = descriptor}};
    return epoll_ctl(simulator->events, EPOLL_CTL_ADD, *(int *)descriptor, &event) == 0;
}

static bool open_descriptors(struct ibis_simulator *simulator)
{
    uint64_t random = 0;
    struct sockaddr_un address;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return false;
    snprintf(simulator->name, sizeof simulator->name, "ibis-model-%016" PRIx64, random);
    const socklen_t length = ibis_sim_address(simulator->name, &address);
    simulator->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    simulator->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    simulator->players_bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    simulator->events = epoll_create1(EPOLL_CLOEXEC);
    return simulator->events >= 0 && simulator->players_bell >= 0 &&
           bind(simulator->listener, (struct sockaddr *)&address, length) == 0 &&
           listen(simulator->listener, SOMAXCONN) == 0 && watch(simulator, &simulator->listener) &&
           watch(simulator, &simulator->timer);
}

/* Signals stay with the owner's threads. */
static bool start_thread(struct ibis_simulator *simulator)
{
    sigset_t all, before;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int errnum = pthread_create(&simulator->thread, &attributes, run, simulator);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    errno = errnum;
    return errnum == 0;
}

static void close_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void shut_down(struct ibis_simulator *simulator)
{
    pthread_mutex_lock(&simulator->lock);
    for (struct ibis_guest *guest = LIST_FIRST(&simulator->guests), *next; guest; guest = next) {
        next = LIST_NEXT(guest, link);
        if (guest->connection >= 0) {
            ibis_guest_hang_up(guest);
        } else {
            ibis_session_close(&guest->session);
            eventfd_write(guest->bell, 1);
        }
    }
    if (simulator->model != NULL)
        ibis_model_free(simulator->model);
    simulator->model = NULL;
    close_descriptor(&simulator->listener);
    close_descriptor(&simulator->timer);
    close_descriptor(&simulator->events);
    pthread_mutex_unlock(&simulator->lock);
    ibis_simulator_release(simulator);
}

struct ibis_simulator *ibis_simulator_start(const struct ibis_fabric *fabric, bool as_recorded,
                                            struct ibis_error *error)
{
    struct ibis_simulator *simulator = malloc(sizeof *simulator);
    if (simulator == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    *simulator = (struct ibis_simulator){PTHREAD_MUTEX_INITIALIZER,
                                         .holders = 1,
                                         .listener = -1,
                                         .timer = -1,
                                         .events = -1,
                                         .players_bell = -1,
                                         .timer_us = IBIS_MODEL_NEVER};
    simulator->model = ibis_model_create(
        fabric, as_recorded ? IBIS_MODEL_AS_RECORDED : IBIS_MODEL_POWERED_ON, error);
    simulator->started_us = clock_us();
    if (simulator->model != NULL && open_descriptors(simulator) && start_thread(simulator))
        return simulator;
    if (simulator->model != NULL)
        ibis_fail_posix(error, errno, "cannot start the model: %s", strerror(errno));
    shut_down(simulator);
    return NULL;
}

void ibis_simulator_stop(struct ibis_simulator *spent)
{
    if (spent == NULL)
        return;
    pthread_mutex_lock(&spent->lock);
    spent->stopping = true;
    set_timer(spent, 0);
    pthread_mutex_unlock(&spent->lock);
    pthread_join(spent->thread, NULL);
    shut_down(spent);
}

void ibis_simulator_release(struct ibis_simulator *simulator)
{
    pthread_mutex_lock(&simulator->lock);
    const bool last = --simulator->holders == 0;
    pthread_mutex_unlock(&simulator->lock);
    if (!last)
        return;
    close_descriptor(&simulator->players_bell);
    pthread_mutex_destroy(&simulator->lock);
    free(simulator);
}

const char *ibis_simulator_socket(const struct ibis_simulator *simulator)
{
    return simulator->name;
}

char *ibis_simulator_control(struct ibis_simulator *simulator, const char *const words[],
                             struct ibis_error *error)
{
    ibis_simulator_enter(simulator);
    /* What other programs have already done, such as ending, comes before the command. */
    for (int turn = 0; turn < TURNS && serve_event(simulator); turn++)
        continue;
    char *result = ibis_model_control(simulator->model, words, error);
    ibis_simulator_leave(simulator);
    return result;
}

bool ibis_simulator_play(struct ibis_simulator *simulator, const char *node, uint8_t mgmt_class,
                         uint16_t attribute, bool wanted, struct ibis_error *error)
{
    const struct ibis_guest *guest = NULL;
    ibis_simulator_enter(simulator);
    LIST_FOREACH (guest, &simulator->guests, link)
        if (guest->plays && strcmp(guest->session.node, node) == 0)
            break;
    const bool done = guest != NULL ? ibis_model_play(guest->session.agents[0].client, mgmt_class,
                                                      attribute, wanted, error)
                                    : ibis_refuse(error, "no port is the agent of %s", node);
    ibis_simulator_leave(simulator);
    return done;
}
