/* Whatever a reader accepts, both writers must write, and the readers must take back. */
#ifndef IBIS_TESTS_FUZZ_FABRIC_ROUND_TRIP_H
#define IBIS_TESTS_FUZZ_FABRIC_ROUND_TRIP_H

#include "fabric/lookup.h"
#include "formats/formats.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

static inline void read_back(const struct ibis_fabric *fabric, ibis_fabric_writer *write)
{
    struct ibis_error error;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    write(fabric, out);
    fclose(out);
    struct ibis_fabric *copy = ibis_fabric_parse((const uint8_t *)text, size, &error);
    if (copy == NULL || copy->node_count != fabric->node_count ||
        copy->link_count != fabric->link_count || copy->gap_count != fabric->gap_count ||
        (write == ibis_fabric_write_json && copy->stored_count != fabric->stored_count)) {
        fprintf(stderr, "%s\n%s\n", text, copy == NULL ? error.message : "the counts differ");
        abort();
    }
    ibis_fabric_free(copy);
    free(text);
}

static inline int check_round_trip(struct ibis_fabric *fabric)
{
    if (fabric == NULL)
        return 0;
    struct ibis_error error;
    struct ibis_matches matches;
    ibis_lookup_name(fabric, ibis_node_name(fabric->nodes[0]), &matches, &error);
    read_back(fabric, ibis_fabric_write_text);
    read_back(fabric, ibis_fabric_write_json);
    ibis_fabric_free(fabric);
    return 0;
}

#endif
