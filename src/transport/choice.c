#include "transport/choice.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PHYSICAL_DISABLED = 3, PHYSICAL_LINK_UP = 5 };

static int by_name(const void *left, const void *right)
{
    const struct ibis_local_port *a = left, *b = right;
    const int order = strverscmp(a->ca, b->ca);
    return order != 0 ? order : a->number - b->number;
}

static bool are_halves(const struct ibis_local_port *gsi, const struct ibis_local_port *smi)
{
    return gsi->guid != 0 && gsi->guid == smi->guid && gsi->infiniband && !gsi->has_smi &&
           smi->has_smi;
}

void ibis_ports_arrange(struct ibis_port_list *list)
{
    if (list->count > 0)
        qsort(list->ports, list->count, sizeof *list->ports, by_name);
    for (size_t gsi = 0; gsi < list->count; gsi++)
        for (size_t smi = 0; smi < list->count; smi++)
            if (are_halves(&list->ports[gsi], &list->ports[smi]))
                list->ports[smi].has_gsi = false;
}

const char *ibis_port_problem(const struct ibis_local_port *port)
{
    if (port->errnum != 0)
        return "its files in /sys/class/infiniband cannot be read";
    if (!port->infiniband)
        return "it is an Ethernet (RoCE) port";
    return port->guid == 0 ? "it has no GUID" : NULL;
}

static int merit(const struct ibis_local_port *port)
{
    if (ibis_port_problem(port) != NULL)
        return 0;
    const int link = port->state == IBIS_PortInfo_PortState_Active ? 4
                     : port->physical_state == PHYSICAL_LINK_UP    ? 3
                     : port->physical_state != PHYSICAL_DISABLED   ? 2
                                                                   : 1;
    return 2 * link + (port->has_gsi ? 1 : 0);
}

static bool fits(const struct ibis_local_port *port, const struct ibis_port_wish *wish)
{
    return (wish->ca == NULL || strcmp(wish->ca, port->ca) == 0) &&
           (wish->number == IBIS_ANY_PORT || wish->number == port->number || port->errnum != 0) &&
           (wish->guid == 0 || wish->guid == port->guid);
}

static void explain_absence(const struct ibis_port_list *list, const struct ibis_port_wish *wish,
                            struct ibis_error *error)
{
    if (list->count == 0) {
        ibis_fail_posix(error, ENODEV,
                        "no InfiniBand adapter in /sys/class/infiniband; "
                        "try `ibis --model` or `--sim` for a simulated fabric");
        return;
    }
    char wanted[96], names[240] = "";
    if (wish->guid != 0)
        snprintf(wanted, sizeof wanted, "with GUID 0x%016" PRIx64, wish->guid);
    else if (wish->number != IBIS_ANY_PORT)
        snprintf(wanted, sizeof wanted, "%.60s:%" PRId32, wish->ca ? wish->ca : "", wish->number);
    else
        snprintf(wanted, sizeof wanted, "on \"%.60s\"", wish->ca ? wish->ca : "");
    for (size_t i = 0, used = 0; i < list->count && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, " %s:%" PRIu8,
                                 list->ports[i].ca, list->ports[i].number);
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "no local port %s; this host has%s", wanted, names);
}

const struct ibis_local_port *ibis_ports_choose(const struct ibis_port_list *list,
                                                const struct ibis_port_wish *wish,
                                                const struct ibis_local_port *after,
                                                struct ibis_error *error)
{
    const struct ibis_local_port *best = NULL;
    for (size_t i = after != NULL ? (size_t)(after - list->ports) + 1 : 0; i < list->count; i++)
        if (fits(&list->ports[i], wish) && (best == NULL || merit(&list->ports[i]) > merit(best)))
            best = &list->ports[i];
    if (after != NULL)
        return best != NULL && merit(best) == merit(after) ? best : NULL;
    if (best == NULL) {
        explain_absence(list, wish, error);
        return NULL;
    }
    /* RoCE carries the other classes, so a port that is asked for by name is granted. */
    const bool named = wish->ca != NULL || wish->guid != 0;
    if (best->errnum != 0 || (!named && merit(best) == 0)) {
        ibis_fail_posix(error, ENODEV,
                        "no usable InfiniBand port: %s is passed over because %s; "
                        "try `ibis --model` or `--sim` for a simulated fabric",
                        best->ca, ibis_port_problem(best));
        return NULL;
    }
    return best;
}

const struct ibis_local_port *ibis_ports_partner(const struct ibis_port_list *list,
                                                 const struct ibis_local_port *port, bool smi)
{
    const struct ibis_local_port *best = port;
    for (size_t i = 0; i < list->count; i++) {
        const struct ibis_local_port *other = &list->ports[i];
        if ((smi ? are_halves(port, other) : are_halves(other, port)) &&
            (best == port || merit(other) > merit(best)))
            best = other;
    }
    return best;
}

bool ibis_read_wish(const char *const options[], char ca[IBIS_CA_NAME_SIZE],
                    struct ibis_port_wish *wish, struct ibis_error *error)
{
    const char *name = ibis_option_value(options, "-ca", ""), *colon = strrchr(name, ':');
    uint32_t number = 0;
    snprintf(ca, IBIS_CA_NAME_SIZE, "%.*s",
             (int)(colon != NULL ? (size_t)(colon - name) : strlen(name)), name);
    if (colon != NULL &&
        !ibis_read_u32(colon + 1, "the port of -ca", 0, IBIS_MAX_PORT, &number, error))
        return false;
    *wish = (struct ibis_port_wish){ca[0] != '\0' ? ca : NULL,
                                    .number = colon != NULL ? (int32_t)number : IBIS_ANY_PORT,
                                    .keyed = ibis_option_value(options, "-keyfile", "")[0] != '\0'};
    return ibis_read_number(ibis_option_value(options, "-guid", NULL), "-guid", 1, UINT64_MAX,
                            &wish->guid, error) &&
           ibis_read_number(ibis_option_value(options, "-mkey", NULL), "-mkey", 0, UINT64_MAX,
                            &wish->m_key, error);
}
