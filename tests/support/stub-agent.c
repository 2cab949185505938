/*
 * Plays the agents that ibsim lacks, for any libibumad program. ibsim returns what it cannot
 * deliver; this turns the returns from three unused LIDs into replies. It also appends each MAD
 * sent to the file $STUB_AGENT_LOG, as a line of LID, QP and hexadecimal bytes.
 */
#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

enum { MAD_SIZE = 256, METHOD = 3, STATUS = 4, TID_LOW = 12, HEADER_SIZE = 24, SLOTS = 1024 };

enum { SIMULATED_SIZE = 224 }; /* ibis blanks the rest of what libumad2sim delivers */

enum {
    LID_COUNTS = 900,  /* each byte after the header holds its own offset */
    LID_REFUSES = 901, /* the same, with status 0x000c */
    LID_ECHOES = 902,  /* the request's bytes */
};

/* By transaction id. libumad2sim spoils the end of the MADs that it returns. */
static struct request {
    uint16_t lid;
    uint8_t mad[MAD_SIZE];
} requests[SLOTS];

static struct request *slot(const uint8_t *mad)
{
    uint32_t tid = 0;
    memcpy(&tid, mad + TID_LOW, sizeof tid);
    return &requests[be32toh(tid) % SLOTS];
}

static void record(const struct request *request, uint32_t qp)
{
    const char *path = getenv("STUB_AGENT_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log) {
        return;
    }
    (void)fprintf(log, "%u %u ", request->lid, qp);
    for (size_t i = 0; i < MAD_SIZE; i++) {
        (void)fprintf(log, "%02x", request->mad[i]);
    }
    (void)fputc('\n', log);
    (void)fclose(log);
}

EXPORT int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
    __typeof__(umad_send) *next = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "umad_send");
    const ib_mad_addr_t *address = umad_get_mad_addr(umad);
    const uint8_t *mad = umad_get_mad(umad);
    struct request *request = slot(mad);
    *request = (struct request){.lid = be16toh(address->lid)};
    memcpy(request->mad, mad, length < MAD_SIZE ? (size_t)length : MAD_SIZE);
    record(request, be32toh(address->qpn));
    return next(portid, agentid, umad, length, timeout_ms, retries);
}

EXPORT int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
    __typeof__(umad_recv) *next = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "umad_recv");
    const int agent = next(portid, umad, length, timeout_ms);
    if (agent < 0 || umad_status(umad) == 0) {
        return agent;
    }
    uint8_t *mad = umad_get_mad(umad);
    const struct request *request = slot(mad);
    if (request->lid < LID_COUNTS || request->lid > LID_ECHOES) {
        return agent;
    }
    for (size_t i = HEADER_SIZE; i < MAD_SIZE; i++) {
        mad[i] = request->lid == LID_ECHOES ? request->mad[i] : (uint8_t)i;
    }
    memset(mad + SIMULATED_SIZE, 0, MAD_SIZE - SIMULATED_SIZE);
    mad[METHOD] = 0x81;
    mad[STATUS + 1] = request->lid == LID_REFUSES ? 0x0c : 0;
    ((ib_user_mad_t *)umad)->status = 0;
    umad_get_mad_addr(umad)->lid = htobe16(request->lid);
    *length = MAD_SIZE;
    return agent;
}
