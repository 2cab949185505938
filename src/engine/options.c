/* Opening and configuring a port by the words of `ibis open`, and reading its counters. */
#include "engine/engine.h"

#include <stdlib.h>
#include <string.h>

#define SETTING(name, min, max, member)                                                            \
    {                                                                                              \
        name, min, max, offsetof(struct ibis_settings, member),                                    \
            sizeof((struct ibis_settings *)NULL)->member                                           \
    }

static const struct setting {
    const char *name;
    uint64_t min, max;
    size_t offset, size;
} settings[] = {
    SETTING("-timeout", 1, IBIS_MAX_TIMEOUT_MS, timeout_ms),
    SETTING("-retries", 0, IBIS_MAX_RETRIES, retries),
    SETTING("-window", 0, IBIS_MAX_WINDOW, window),
    SETTING("-maxwindow", 1, IBIS_MAX_WINDOW, max_window),
    SETTING("-gsiwindow", 1, IBIS_MAX_WINDOW, gsi_window),
    SETTING("-pkey", 0, UINT16_MAX, pkey),
    SETTING("-mkey", 0, UINT64_MAX, keys[IBIS_KEY_M]),
    SETTING("-smkey", 0, UINT64_MAX, keys[IBIS_KEY_SM]),
    SETTING("-bkey", 0, UINT64_MAX, keys[IBIS_KEY_B]),
    SETTING("-cckey", 0, UINT64_MAX, keys[IBIS_KEY_CC]),
    SETTING("-vskey", 0, UINT64_MAX, keys[IBIS_KEY_VENDOR]),
    SETTING("-readonly", 0, 1, read_only),
    SETTING("-dropppm", 0, 1000000, drop_ppm),
    SETTING("-seed", 0, UINT64_MAX, drop_seed),
    {NULL, 0, 0, 0, 0},
};

static bool read_setting(const char *const pair[], struct ibis_settings *values,
                         struct ibis_error *error)
{
    int index = 0;
    uint64_t wide = 0;
    if (!ibis_read_word(pair[0], "option", settings, sizeof *settings, &index, error))
        return false;
    const struct setting *setting = &settings[index];
    if (!ibis_read_number(pair[1], setting->name, setting->min, setting->max, &wide, error))
        return false;
    const uint32_t narrow = (uint32_t)wide;
    memcpy((char *)values + setting->offset,
           setting->size == sizeof wide ? (const void *)&wide : &narrow, setting->size);
    return true;
}

static bool read_settings(const char *const options[], bool opening, struct ibis_settings *values,
                          struct ibis_error *error)
{
    for (; options != NULL && options[0] != NULL; options += 2) {
        if (options[1] == NULL)
            return ibis_refuse(error, "%.60s needs a value", options[0]);
        if (!(opening && ibis_is_transport_option(options[0])) &&
            strcasecmp(options[0], "-keyfile") != 0 && !read_setting(options, values, error))
            return false;
    }
    return true;
}

struct ibis_port *ibis_port_open(const struct ibis_registry *registry, const char *const options[],
                                 struct ibis_error *error)
{
    struct ibis_settings values = ibis_default_settings;
    if (registry != NULL)
        values.registry = registry;
    struct ibis_transport *transport =
        read_settings(options, true, &values, error) ? ibis_transport_open(options, error) : NULL;
    struct ibis_port *port = transport != NULL ? ibis_port_adopt(transport, error) : NULL;
    if (port == NULL)
        return NULL;
    ibis_port_apply(port, &values);
    if (ibis_port_use_key_file(port, ibis_option_value(options, "-keyfile", ""), error))
        return port;
    ibis_port_close(port);
    return NULL;
}

bool ibis_port_configure(struct ibis_port *port, const char *const options[],
                         struct ibis_error *error)
{
    struct ibis_settings values = *ibis_port_settings(port);
    if (!read_settings(options, false, &values, error))
        return false;
    if (ibis_port_settings(port)->read_only && !values.read_only)
        return ibis_fail(error, IBIS_FAULT_READONLY, "read-only cannot be turned off again");
    const char *key_file = ibis_option_value(options, "-keyfile", NULL);
    if (key_file != NULL && !ibis_port_use_key_file(port, key_file, error))
        return false;
    ibis_port_apply(port, &values);
    return true;
}

const char *ibis_counter_name(size_t index)
{
    static const char *const names[] = {"sent",     "received",   "retried", "recovered",
                                        "timedout", "stray",      "busy",    "redirected",
                                        "dropped",  "dispatched", "pending", "window"};
    return index < sizeof names / sizeof *names ? names[index] : NULL;
}

uint64_t ibis_port_counter(const struct ibis_port *port, size_t index)
{
    const struct ibis_counters *count = ibis_port_counters(port);
    const uint64_t values[] = {
        count->sent,       count->received,         count->retried,
        count->recovered,  count->timed_out,        count->stray,
        count->busy,       count->redirected,       count->dropped,
        count->dispatched, ibis_port_pending(port), ibis_port_smp_window(port)};
    return index < sizeof values / sizeof *values ? values[index] : 0;
}
