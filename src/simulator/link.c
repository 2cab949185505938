#include "simulator/link.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

socklen_t ibis_sim_address(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path + 1, IBIS_SIM_NAME_SIZE, "%s", name);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address->sun_path + 1));
}

static bool report_loss(struct ibis_error *error)
{
    return ibis_fail(error, IBIS_FAULT_CLOSED, "the model has stopped");
}

/* Moves all of a header and its payload, and keeps a descriptor that comes with them. */
static bool transfer(int socket, bool sending, struct iovec *parts, size_t count, int *passed)
{
    while (count > 0) {
        if (parts->iov_len == 0) {
            parts++, count--;
            continue;
        }
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        struct msghdr header = {.msg_iov = parts, .msg_iovlen = count};
        if (passed != NULL) {
            header.msg_control = control;
            header.msg_controllen = sizeof control;
        }
        const ssize_t moved =
            TEMP_FAILURE_RETRY(sending ? sendmsg(socket, &header, MSG_NOSIGNAL)
                                       : recvmsg(socket, &header, MSG_CMSG_CLOEXEC));
        if (moved <= 0)
            return false;
        const struct cmsghdr *extra = CMSG_FIRSTHDR(&header);
        if (passed != NULL && extra != NULL)
            memcpy(passed, CMSG_DATA(extra), sizeof *passed);
        for (size_t left = (size_t)moved, i = 0; left > 0 && i < count; i++) {
            const size_t step = left < parts[i].iov_len ? left : parts[i].iov_len;
            parts[i] = (struct iovec){(char *)parts[i].iov_base + step, parts[i].iov_len - step};
            left -= step;
        }
    }
    return true;
}

static bool put(const struct ibis_link *link, struct ibis_sim_message *message, const void *payload)
{
    const union {
        const void *given;
        void *sent;
    } bytes = {payload};
    struct iovec parts[] = {{message, sizeof *message}, {bytes.sent, message->length}};
    return transfer(link->connection, true, parts, 2, NULL);
}

static bool get(struct ibis_link *link, void *bytes, size_t size)
{
    return transfer(link->connection, false, &(struct iovec){bytes, size}, 1, &link->inbox);
}

bool ibis_link_call(struct ibis_link *link, struct ibis_sim_message *message, const void *payload,
                    void *result, size_t size, struct ibis_error *error)
{
    if (!put(link, message, payload) || !get(link, message, sizeof *message))
        return report_loss(error);
    if (message->type == IBIS_SIM_FAILED && message->length == sizeof *error)
        return !get(link, error, sizeof *error) && report_loss(error);
    return (message->length == size && get(link, result, size)) || report_loss(error);
}

bool ibis_link_connect(struct ibis_link *link, const char *socket_name, struct ibis_error *error)
{
    struct sockaddr_un address;
    const socklen_t length = ibis_sim_address(socket_name, &address);
    struct ucred owner = {0};
    socklen_t owner_size = sizeof owner;
    *link = (struct ibis_link){socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), .inbox = -1};
    if (link->connection < 0 ||
        TEMP_FAILURE_RETRY(connect(link->connection, (struct sockaddr *)&address, length)) != 0 ||
        getsockopt(link->connection, SOL_SOCKET, SO_PEERCRED, &owner, &owner_size) != 0) {
        const int errnum = errno;
        ibis_link_close(link);
        return ibis_fail_posix(error, errnum, "no model answers on socket \"%.64s\": %s",
                               socket_name, strerror(errnum));
    }
    link->in_process = owner.pid == getpid();
    if (owner.uid == geteuid())
        return true;
    ibis_link_close(link);
    return ibis_fail_posix(error, EACCES, "the model on socket \"%.64s\" is another user's",
                           socket_name);
}

bool ibis_link_open(struct ibis_link *link, const char *socket_name, const char *node, int port,
                    struct ibis_error *error)
{
    struct ibis_sim_message message = {IBIS_SIM_ATTACH, (uint32_t)strlen(node) + 1, .number = port};
    if (!ibis_link_connect(link, socket_name, error))
        return false;
    if (ibis_link_call(link, &message, node, NULL, 0, error) &&
        (link->inbox >= 0 || ibis_fail_posix(error, EMFILE, "too many open files")))
        return true;
    ibis_link_close(link);
    return false;
}

void ibis_link_close(struct ibis_link *link)
{
    if (link->connection >= 0)
        close(link->connection);
    if (link->inbox >= 0)
        close(link->inbox);
    link->connection = link->inbox = -1;
}

static bool is_doubtful(const struct ibis_sim_message *message, const uint8_t *mad, uint8_t port)
{
    if (message->length != IBIS_MAD_SIZE || message->address.grh.present ||
        message->address.pkey != 0 || message->pkey_index > 0)
        return true;
    const uint8_t hops = mad[IBIS_AT_HOP_COUNT];
    return mad[IBIS_AT_CLASS] == IBIS_CLASS_DIRECTED &&
           (mad[IBIS_AT_HOP_POINTER] != 0 || ibis_mad_is_response(mad) || hops > IBIS_MAX_HOPS ||
            (hops > 0 && port != 0 && mad[IBIS_AT_INITIAL_PATH + 1] != port));
}

bool ibis_link_send(struct ibis_link *link, struct ibis_sim_message *message, const uint8_t *mad,
                    uint8_t local_port, struct ibis_error *error)
{
    message->type = is_doubtful(message, mad, local_port) ? IBIS_SIM_SEND : IBIS_SIM_POST;
    if (message->type == IBIS_SIM_SEND)
        return ibis_link_call(link, message, mad, NULL, 0, error);
    return put(link, message, mad) || report_loss(error);
}

int ibis_link_peek(const struct ibis_link *link, struct ibis_sim_message *message,
                   struct ibis_error *error)
{
    const ssize_t size = recv(link->inbox, message, sizeof *message, MSG_PEEK | MSG_DONTWAIT);
    if (size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR)))
        return size == (ssize_t)sizeof *message;
    report_loss(error);
    return -1;
}

bool ibis_link_take(const struct ibis_link *link, struct ibis_sim_message *message, uint8_t *mad,
                    struct ibis_error *error)
{
    struct iovec parts[] = {{message, sizeof *message}, {mad, message->length}};
    return transfer(link->inbox, false, parts, 2, NULL) || report_loss(error);
}
