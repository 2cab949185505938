/* The transports by name. The build lists them in transports.h, from src/local.mk. */
#include "transport/transport.h"

#include <ibis/port.h>
#include <strings.h>

#define TRANSPORT(name) extern const struct ibis_transport_kind ibis_##name##_transport;
#include "transports.h"
#undef TRANSPORT

static const struct row {
    const char *name;
    const struct ibis_transport_kind *kind;
} rows[] = {
#define TRANSPORT(name) {#name, &ibis_##name##_transport},
#include "transports.h"
    {NULL, NULL},
};

const char *ibis_transport_name(size_t index)
{
    return index < sizeof rows / sizeof *rows ? rows[index].name : NULL;
}

bool ibis_is_transport_option(const char *name)
{
    for (const struct row *row = rows; row->name != NULL; row++)
        if (ibis_find_word(name, row->kind->options, sizeof *row->kind->options) >= 0)
            return true;
    return strcasecmp(name, "-transport") == 0;
}

struct ibis_transport *ibis_transport_open(const char *const options[], struct ibis_error *error)
{
    int index = 0;
    if (!ibis_read_word(ibis_option_value(options, "-transport", "umad"), "transport", rows,
                        sizeof *rows, &index, error))
        return NULL;
    return rows[index].kind->open(options, error);
}
