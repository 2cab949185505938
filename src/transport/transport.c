#include "transport/transport.h"

#include <poll.h>
#include <time.h>

int64_t ibis_monotonic_us(const struct ibis_transport *transport)
{
    (void)transport;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Not ppoll, select or epoll: libumad2sim stands in for poll alone. */
int ibis_await_input(const int *descriptors, size_t count, int64_t wait_us)
{
    struct pollfd watched[IBIS_MAX_DESCRIPTORS] = {0};
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = descriptors[i], .events = POLLIN};
    if (poll(watched, count, (int)((wait_us + 999) / 1000)) <= 0)
        return -1;
    return watched[0].revents != 0 || count < 2 ? 0 : 1;
}

uint16_t ibis_packet_lid(const struct ibis_packet *packet)
{
    const struct ibis_address *address = &packet->address;
    return address->directed && address->lid == 0 ? IBIS_PERMISSIVE_LID : address->lid;
}

uint32_t ibis_packet_qp(const struct ibis_packet *packet)
{
    if (ibis_class_is_smp(packet->mad[IBIS_AT_CLASS]))
        return 0;
    return packet->address.qp != 0 ? packet->address.qp : 1;
}
