/* A pcap file of ERF records. Nothing is buffered, so it is whole whenever the process ends. */
#ifndef IBIS_FORMATS_PCAP_H
#define IBIS_FORMATS_PCAP_H

#include "formats/frame.h"

#include <sys/types.h>

struct ibis_pcap {
    int descriptor;
    off_t size; /* of the whole records */
};

/* These return 0 or an errno. */

/* A regular file is readable by its owner alone, and replaces an earlier one only on success. */
int ibis_pcap_create(struct ibis_pcap *pcap, const char *path);
/* A failure leaves no part of a record behind. */
int ibis_pcap_write(struct ibis_pcap *pcap, const struct ibis_passage *passage);
int ibis_pcap_close(struct ibis_pcap *pcap);

#endif
