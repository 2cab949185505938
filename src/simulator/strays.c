/*
 * Preloaded behind libumad2sim, in the OpenSM of `ibis --sim`. ibsim hands the subnet manager every
 * request that it cannot answer itself, and libumad2sim crashes on a class that nobody registered.
 * This drops such a request on its way from ibsim's socket, as a port without that agent would.
 */
#include "mad/mad.h"

#include <sys/uio.h>
#include <unistd.h>

/* ibsim's datagram is a header and a MAD. */
enum { HEADER_SIZE = 32, DATAGRAM_SIZE = HEADER_SIZE + IBIS_MAD_SIZE };

static bool is_stray(const uint8_t *mad)
{
    return !ibis_mad_is_response(mad) && !ibis_class_is_smp(mad[IBIS_AT_CLASS]) &&
           mad[IBIS_AT_CLASS] != IBIS_CLASS_SA;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
__attribute__((visibility("default"))) ssize_t read(int descriptor, void *buffer, size_t size)
{
    ssize_t got = 0;
    do
        got = readv(descriptor, &(struct iovec){buffer, size}, 1);
    while (size == DATAGRAM_SIZE && got == DATAGRAM_SIZE &&
           is_stray((const uint8_t *)buffer + HEADER_SIZE));
    return got;
}
