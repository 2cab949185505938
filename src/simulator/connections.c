/* The simulator's end of a connection. It never waits for a program, so none can stall another. */
#include "simulator/server.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { INPUT_ROOM = 65536, LONGEST_PAYLOAD = IBIS_MAX_MESSAGE + IBIS_MAD_SIZE };

static void watch_inbox(struct ibis_guest *guest, bool full)
{
    struct epoll_event event = {EPOLLOUT, {.ptr = guest}};
    if (full != guest->inbox_full)
        epoll_ctl(guest->simulator->events, full ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, guest->inbox,
                  &event);
    guest->inbox_full = full;
}

/* What a program that has closed its inbox would get is thrown away. */
static void flush(struct ibis_session *session)
{
    struct ibis_guest *guest = (struct ibis_guest *)session;
    const struct ibis_mail *mail = NULL;
    while ((mail = TAILQ_FIRST(&session->arrived)) != NULL) {
        const size_t size = sizeof mail->message + mail->message.length;
        const uint8_t *bytes = (const uint8_t *)mail + offsetof(struct ibis_mail, message);
        const ssize_t sent = send(guest->inbox, bytes + guest->written, size - guest->written,
                                  MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno == EAGAIN)
            break;
        guest->written = sent < 0 ? size : guest->written + (size_t)sent;
        if (guest->written == size) {
            guest->written = 0;
            free(ibis_session_take(session));
        }
    }
    watch_inbox(guest, mail != NULL);
}

_Static_assert(offsetof(struct ibis_mail, mad) ==
                   offsetof(struct ibis_mail, message) + sizeof(struct ibis_sim_message),
               "a mail's MAD follows its message");

void ibis_guest_accept(struct ibis_simulator *simulator)
{
    const int connection = accept4(simulator->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (connection < 0)
        return;
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    struct ibis_guest *guest = malloc(sizeof *guest);
    struct epoll_event event = {EPOLLIN, {.ptr = guest}};
    if (guest == NULL || getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        peer.uid != geteuid() ||
        epoll_ctl(simulator->events, EPOLL_CTL_ADD, connection, &event) != 0) {
        close(connection);
        free(guest);
        return;
    }
    *guest = (struct ibis_guest){.session.ring = flush,
                                 .simulator = simulator,
                                 .bell = -1,
                                 .connection = connection,
                                 .inbox = -1};
    LIST_INSERT_HEAD(&simulator->guests, guest, link);
}

/* A child between fork and exec shares our descriptors, so closing one does not end its watch. */
void ibis_guest_hang_up(struct ibis_guest *guest)
{
    LIST_REMOVE(guest, link);
    ibis_session_close(&guest->session);
    watch_inbox(guest, false);
    epoll_ctl(guest->simulator->events, EPOLL_CTL_DEL, guest->connection, NULL);
    close(guest->connection);
    if (guest->inbox >= 0)
        close(guest->inbox);
    free(guest->input);
    free(guest);
}

/* The program waits for this reply, so its socket has room. */
static bool reply(const struct ibis_guest *guest, struct ibis_sim_message *message, void *payload,
                  size_t size, int passed)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof passed)] = {0};
    struct iovec parts[] = {{message, sizeof *message}, {payload, size}};
    struct msghdr header = {.msg_iov = parts, .msg_iovlen = 2};
    message->length = (uint32_t)size;
    if (passed >= 0) {
        header.msg_control = control;
        header.msg_controllen = sizeof control;
        struct cmsghdr *extra = (struct cmsghdr *)control;
        extra->cmsg_len = CMSG_LEN(sizeof passed);
        extra->cmsg_level = SOL_SOCKET;
        extra->cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(extra), &passed, sizeof passed);
    }
    return sendmsg(guest->connection, &header, MSG_NOSIGNAL) == (ssize_t)(sizeof *message + size);
}

static bool attach(struct ibis_guest *guest, const struct ibis_sim_message *message,
                   const char *node, int *far_end, struct ibis_error *error)
{
    int ends[2];
    if (guest->inbox >= 0 || message->length == 0 || node[message->length - 1] != '\0')
        return ibis_refuse(error, "this is no way to attach to the model");
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return ibis_fail_posix(error, errno, "the model takes no more ports: %s", strerror(errno));
    guest->inbox = ends[0];
    *far_end = ends[1];
    return ibis_session_open(&guest->session, guest->simulator->model, node, message->number,
                             error);
}

/* The port that asks becomes a holder, so that the address stays good. */
static bool locate(struct ibis_guest *guest, struct ibis_sim_message *message)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    message->type = IBIS_SIM_DONE;
    if (getsockopt(guest->connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        peer.pid != getpid() ||
        !reply(guest, message, (void *)&guest->simulator, sizeof(void *), -1))
        return false;
    guest->simulator->holders++;
    return true;
}

/* False ends the connection. */
static bool serve(struct ibis_guest *guest, struct ibis_sim_message *message, const void *payload)
{
    const uint32_t type = message->type;
    struct ibis_sim_device device;
    struct ibis_error error;
    int far_end = -1;
    if (type == IBIS_SIM_LOCATE || type > IBIS_SIM_POST)
        return type == IBIS_SIM_LOCATE && locate(guest, message);
    const bool done = type == IBIS_SIM_ATTACH
                          ? attach(guest, message, payload, &far_end, &error)
                          : ibis_session_serve(&guest->session, message, payload, &device,
                                               guest->simulator->now_us, &error);
    ibis_model_advance(guest->simulator->model, guest->simulator->now_us);
    if (type == IBIS_SIM_POST)
        return true;
    message->type = done ? IBIS_SIM_DONE : IBIS_SIM_FAILED;
    const bool replied = done ? reply(guest, message, &device,
                                      type == IBIS_SIM_DESCRIBE ? sizeof device : 0, far_end)
                              : reply(guest, message, &error, sizeof error, -1);
    if (far_end >= 0)
        close(far_end);
    return replied;
}

static bool reserve(struct ibis_guest *guest, size_t room)
{
    if (room <= guest->input_room)
        return true;
    uint8_t *larger = realloc(guest->input, room);
    if (larger == NULL)
        return false;
    guest->input = larger;
    guest->input_room = room;
    return true;
}

/* Serves each whole message, and makes room for the rest of the next. */
static bool serve_input(struct ibis_guest *guest)
{
    struct ibis_sim_message message;
    size_t used = 0, needed = 0;
    while (guest->input_size - used >= sizeof message) {
        memcpy(&message, guest->input + used, sizeof message);
        needed = sizeof message + message.length;
        if (message.length > LONGEST_PAYLOAD)
            return false;
        if (guest->input_size - used < needed)
            break;
        if (!serve(guest, &message, guest->input + used + sizeof message))
            return false;
        used += needed;
    }
    guest->input_size -= used;
    memmove(guest->input, guest->input + used, guest->input_size);
    return reserve(guest, needed);
}

static bool read_input(struct ibis_guest *guest)
{
    if (!reserve(guest, INPUT_ROOM))
        return false;
    const ssize_t size = recv(guest->connection, guest->input + guest->input_size,
                              guest->input_room - guest->input_size, 0);
    if (size <= 0)
        return size < 0 && errno == EAGAIN;
    guest->input_size += (size_t)size;
    return serve_input(guest);
}

void ibis_guest_attend(struct ibis_guest *guest)
{
    if (guest->inbox_full)
        flush(&guest->session);
    if (!read_input(guest))
        ibis_guest_hang_up(guest);
}
