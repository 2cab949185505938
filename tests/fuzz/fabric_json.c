#include "tests/fuzz/fabric_round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ibis_error error;
    return check_round_trip(ibis_fabric_read_json((const char *)data, size, &error));
}
