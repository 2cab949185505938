#include "swig/events.h"
#include "swig/state.h"
#include "swig/vocabulary.h"
#include "transport/ibsim.h"
#include "transport/loop.h"
#include "transport/umad.h"

#include <stdlib.h>
#include <string.h>

static void free_port(char *memory)
{
    ckfree(memory);
}

static void release(void *object)
{
    struct ibis_port *port = object;
    ibis_port_retire(port);
    if (port->engine != NULL) {
        ibis_engine_transport(port->engine)->exiting = port->state->exiting;
        ibis_engine_close(port->engine);
    }
    port->engine = NULL;
    ibis_replace(&port->peer, NULL);
    ibis_replace(&port->handle, NULL);
    Tcl_EventuallyFree(port, free_port);
}

const struct ibis_handle_kind ibis_port_kind = {"port", release};

struct ibis_engine *ibis_port_engine(const struct ibis_port *port)
{
    return port->engine;
}

static struct ibis_port *new_port(Tcl_Interp *interp)
{
    struct ibis_port *port = (struct ibis_port *)ckalloc(sizeof *port);
    *port = (struct ibis_port){.interp = interp, .state = ibis_state_of(interp)};
    STAILQ_INIT(&port->prompt);
    STAILQ_INIT(&port->patient);
    return port;
}

/* `transport` is NULL if it did not open, with the reason in `error`. */
static ibis_code adopt(struct ibis_port *port, struct ibis_transport *transport,
                       struct ibis_error *error)
{
    Tcl_Interp *interp = port->interp;
    port->engine = transport != NULL ? ibis_engine_open(transport, error) : NULL;
    if (port->engine != NULL) {
        ibis_replace(&port->handle, ibis_handle_create(interp, &ibis_port_kind, port));
        return ibis_return(interp, port->handle);
    }
    release(port);
    return ibis_throw(interp, error);
}

ibis_code ibis_cmd_open_umad(Tcl_Interp *interp, const char *ca, uint8_t number, uint64_t guid,
                             uint64_t m_key)
{
    const struct ibis_port_wish wish = {ca[0] != '\0' ? ca : NULL,
                                        number == UINT8_MAX ? IBIS_ANY_PORT : number, guid, m_key};
    struct ibis_error error;
    return adopt(new_port(interp), ibis_umad_open(&wish, &error), &error);
}

ibis_code ibis_cmd_open_ibsim(Tcl_Interp *interp, const char *socket_name, const char *node,
                              bool listen)
{
    struct ibis_error error;
    return adopt(new_port(interp), ibis_ibsim_open(socket_name, node, listen, &error), &error);
}

static bool show_peer(void *context, const struct ibis_packet *packet, struct ibis_error *error)
{
    (void)error;
    struct ibis_port *port = context;
    Tcl_Obj *const words[] = {port->handle, Tcl_NewByteArrayObj(packet->mad, (int)packet->length),
                              ibis_new_address(&packet->address)};
    ibis_port_note(port, true, port->peer, 3, words);
    return true;
}

ibis_code ibis_cmd_open_loop(Tcl_Interp *interp, Tcl_Obj *peer, uint8_t number, uint16_t lid,
                             uint16_t sm_lid, uint64_t guid, uint8_t state)
{
    enum { PHYSICAL_POLLING = 2, PHYSICAL_LINK_UP = 5 };
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(interp, peer, "-peer", &count, &words));
    struct ibis_port *port = new_port(interp);
    ibis_replace(&port->peer, peer);
    const struct ibis_loop_options options = {
        .far_end = count > 0 ? show_peer : NULL,
        .context = port,
        .local = {"loop", number, number, state,
                  state > IBIS_PORT_DOWN ? PHYSICAL_LINK_UP : PHYSICAL_POLLING, .lid = lid,
                  .sm_lid = sm_lid, .guid = guid, .gid_prefix = UINT64_C(0xfe80) << 48,
                  .infiniband = true, .has_smi = true, .has_gsi = true},
    };
    struct ibis_error error;
    return adopt(port, ibis_loop_open(&options, &error), &error);
}

ibis_code ibis_cmd_close(Tcl_Interp *interp, Tcl_Obj *handle)
{
    return ibis_handle_destroy(interp, &ibis_port_kind, handle);
}

static Tcl_Obj *describe(const struct ibis_local_port *local)
{
    const char *problem = ibis_port_problem(local);
    const char *layer = local->errnum != 0 ? "" : local->infiniband ? "InfiniBand" : "Ethernet";
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibis_dict_put(dict, "ca", ibis_new_text((const uint8_t *)local->ca, sizeof local->ca));
    ibis_dict_put(dict, "port", ibis_new_number(local->number));
    ibis_dict_put(dict, "guid", ibis_new_guid(local->guid));
    ibis_dict_put(dict, "lid", ibis_new_number(local->lid));
    ibis_dict_put(dict, "lmc", ibis_new_number(local->lmc));
    ibis_dict_put(dict, "smlid", ibis_new_number(local->sm_lid));
    ibis_dict_put(dict, "smsl", ibis_new_number(local->sm_sl));
    ibis_dict_put(dict, "prefix", ibis_new_guid(local->gid_prefix));
    ibis_dict_put(dict, "state", ibis_new_number(local->state));
    ibis_dict_put(dict, "physical", ibis_new_number(local->physical_state));
    ibis_dict_put(dict, "linklayer", Tcl_NewStringObj(layer, -1));
    ibis_dict_put(dict, "problem", Tcl_NewStringObj(problem != NULL ? problem : "", -1));
    return dict;
}

ibis_code ibis_cmd_local_ports(Tcl_Interp *interp)
{
    struct ibis_port_list list;
    struct ibis_error error;
    if (!ibis_umad_list(&list, &error))
        return ibis_throw(interp, &error);
    Tcl_Obj *ports = Tcl_NewObj();
    for (size_t i = 0; i < list.count; i++)
        Tcl_ListObjAppendElement(NULL, ports, describe(&list.ports[i]));
    free(list.ports);
    return ibis_return(interp, ports);
}

ibis_code ibis_cmd_port_info(Tcl_Interp *interp, struct ibis_port *port)
{
    struct ibis_transport *transport = ibis_engine_transport(port->engine);
    if (ibis_engine_failure(port->engine) != NULL)
        return ibis_throw(interp, ibis_engine_failure(port->engine));
    transport->ops->refresh(transport);
    return ibis_return(interp, describe(&transport->local));
}

ibis_code ibis_cmd_stats(Tcl_Interp *interp, struct ibis_port *port)
{
    const struct ibis_counters *counters = ibis_engine_counters(port->engine);
    const struct {
        const char *name;
        uint64_t value;
    } rows[] = {
        {"sent", counters->sent},
        {"received", counters->received},
        {"retried", counters->retried},
        {"recovered", counters->recovered},
        {"timedout", counters->timed_out},
        {"stray", counters->stray},
        {"busy", counters->busy},
        {"redirected", counters->redirected},
        {"dropped", counters->dropped},
        {"dispatched", counters->dispatched},
        {"pending", ibis_engine_pending(port->engine)},
        {"window", ibis_engine_smp_window(port->engine)},
    };
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        ibis_dict_put(dict, rows[i].name, ibis_new_number(rows[i].value));
    return ibis_return(interp, dict);
}

ibis_code ibis_cmd_configure(Tcl_Interp *interp, struct ibis_port *port, uint32_t timeout_ms,
                             uint32_t retries, uint32_t window, uint32_t max_window,
                             uint32_t gsi_window, uint16_t pkey, uint32_t drop_ppm, uint64_t seed,
                             bool read_only, Tcl_Obj *keys)
{
    struct ibis_settings settings = {timeout_ms,
                                     retries,
                                     window,
                                     max_window,
                                     gsi_window,
                                     pkey,
                                     &port->state->registry,
                                     .drop_rate = drop_ppm / 1e6,
                                     .drop_seed = seed,
                                     .read_only = read_only};
    Tcl_Obj **words = NULL;
    int count = 0;
    IBIS_TRY(ibis_get_list(interp, keys, "the keys", &count, &words));
    for (int i = 0; i < count && IBIS_KEY_M + i < IBIS_KEY_COUNT; i++)
        IBIS_TRY(ibis_get_number(interp, words[i], "a key", 0, UINT64_MAX,
                                 &settings.keys[IBIS_KEY_M + i]));
    ibis_engine_configure(port->engine, &settings);
    ibis_port_watch(port);
    return TCL_OK;
}

ibis_code ibis_cmd_set_issm(Tcl_Interp *interp, struct ibis_port *port, bool on)
{
    struct ibis_error error;
    return ibis_engine_set_issm(port->engine, on, &error) ? TCL_OK : ibis_throw(interp, &error);
}
