/* Big-endian bit fields. Bit 0 is the most significant bit of byte 0, as in the specification. */
#ifndef IBIS_MAD_BITS_H
#define IBIS_MAD_BITS_H

#include <stdint.h>

/* The largest value of a field of 1 to 64 bits. */
static inline uint64_t ibis_bits_max(uint32_t width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline uint64_t ibis_bits_get(const uint8_t *bytes, uint32_t offset, uint32_t width)
{
    uint64_t value = 0;
    for (; offset % 8 == 0 && width >= 8; offset += 8, width -= 8)
        value = value << 8 | bytes[offset / 8];
    while (width > 0) {
        const uint32_t room = 8 - offset % 8, take = width < room ? width : room;
        value = value << take | ((uint32_t)bytes[offset / 8] >> (room - take) & ((1U << take) - 1));
        offset += take;
        width -= take;
    }
    return value;
}

static inline void ibis_bits_set(uint8_t *bytes, uint32_t offset, uint32_t width, uint64_t value)
{
    while (width > 0) {
        const uint32_t room = 8 - offset % 8, take = width < room ? width : room;
        const uint32_t mask = ((1U << take) - 1) << (room - take);
        const uint32_t part = (uint32_t)(value >> (width - take)) << (room - take);
        bytes[offset / 8] = (uint8_t)((bytes[offset / 8] & ~mask) | (part & mask));
        offset += take;
        width -= take;
    }
}

/* Whole bytes, at a byte offset. */
static inline uint64_t ibis_bytes_get(const uint8_t *bytes, uint32_t offset, uint32_t size)
{
    return ibis_bits_get(bytes + offset, 0, 8 * size);
}

static inline void ibis_bytes_set(uint8_t *bytes, uint32_t offset, uint32_t size, uint64_t value)
{
    for (; size > 0; value >>= 8)
        bytes[offset + --size] = (uint8_t)value;
}

#endif
