#include "tests/fuzz/fabric_round_trip.h"

/* The .lst and the tables, which only their content leads to. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ibis_error error;
    return check_round_trip(ibis_fabric_parse(data, size, &error));
}
