#include "tests/fuzz/fabric_round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ibis_error error;
    struct ibis_input input = ibis_input_of((const char *)data, size);
    return check_round_trip(ibis_fabric_read_json(&input, &error));
}
