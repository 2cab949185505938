/* What libFuzzer, or replay.c, calls with each input. A target aborts on a fault. */
#ifndef IBIS_TESTS_FUZZ_TARGET_H
#define IBIS_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
