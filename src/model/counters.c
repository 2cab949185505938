#include "model/counters.h"

#include "mad/error.h"
#include "model/faults.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A MAD with its transport headers and its invariant CRC, in words of 4 bytes. */
enum { WORDS_PER_MAD = 72 };

struct model_growth {
    struct model_growth *next;
    struct model_view view;
    double per_second, owed; /* `owed` is the fraction that has not been counted yet */
    int64_t since;
};

/* What the MADs that cross a link add to. */
static const struct traffic {
    uint16_t id;
    ibis_field_id sent, received;
    uint8_t width, per_mad;
} traffic[] = {
    {IBIS_PortCounters_ID, IBIS_PortCounters_PortXmitData, IBIS_PortCounters_PortRcvData, 32,
     WORDS_PER_MAD},
    {IBIS_PortCounters_ID, IBIS_PortCounters_PortXmitPkts, IBIS_PortCounters_PortRcvPkts, 32, 1},
    {IBIS_PortCountersExtended_ID, IBIS_PortCountersExtended_PortXmitData,
     IBIS_PortCountersExtended_PortRcvData, 64, WORDS_PER_MAD},
    {IBIS_PortCountersExtended_ID, IBIS_PortCountersExtended_PortXmitPkts,
     IBIS_PortCountersExtended_PortRcvPkts, 64, 1},
    {IBIS_PortCountersExtended_ID, IBIS_PortCountersExtended_PortUnicastXmitPkts,
     IBIS_PortCountersExtended_PortUnicastRcvPkts, 64, 1},
};

static bool has_view(const struct model_counter *counter, uint16_t id)
{
    for (size_t i = 0; i < counter->view_count; i++)
        if (counter->views[i].layout->id == id)
            return true;
    return false;
}

/* The counters are the fields of the performance class that a Set can select. */
bool ibis_model_find_counter(const char *name, struct model_counter *counter,
                             struct ibis_error *error)
{
    const char *dot = strchr(name, '.'), *own = dot != NULL ? dot + 1 : name;
    const size_t length = dot != NULL ? (size_t)(dot - name) : 0;
    counter->view_count = 0;
    for (const struct ibis_layout *layout = ibis_built_in.newest; layout != NULL;
         layout = layout->older) {
        if (!ibis_layout_has_class(layout, IBIS_CLASS_PERF) || has_view(counter, layout->id) ||
            (dot != NULL && (strncasecmp(layout->name.text, name, length) != 0 ||
                             layout->name.text[length] != '\0')))
            continue;
        const struct ibis_field *field = ibis_layout_field(layout, own, strlen(own), NULL, 0);
        if (field == NULL || field->selector.name == NULL ||
            counter->view_count == MODEL_MOST_VIEWS)
            continue;
        size_t place = counter->view_count++;
        for (; place > 0 && counter->views[place - 1].field->width < field->width; place--)
            counter->views[place] = counter->views[place - 1];
        counter->views[place] = (struct model_view){layout, field};
    }
    return counter->view_count > 0 ||
           ibis_refuse(
               error,
               "there is no counter \"%.80s\": `ibis help PortCounters` lists the usual ones",
               name);
}

static uint8_t *bytes_of(struct model_port *port, uint16_t id)
{
    return ibis_model_keep(port, IBIS_CLASS_PERF, id, 0, ibis_class_of(IBIS_CLASS_PERF)->data_size,
                           false);
}

static void add(struct model_port *port, uint16_t id, ibis_field_id field, uint32_t width,
                uint64_t amount)
{
    uint8_t *data = amount != 0 ? bytes_of(port, id) : NULL;
    if (data == NULL)
        return;
    const uint64_t value = ibis_get(data, field);
    ibis_put(data, field,
             ibis_model_has_defect(port->node, MODEL_COUNTERS_WRAP)
                 ? value + amount
                 : model_saturated_sum(value, amount, width));
}

static void add_to_view(struct model_port *port, const struct model_view *view, uint64_t amount)
{
    const struct ibis_field *field = view->field;
    add(port, view->layout->id, ibis_field_id_of(field->offset, field->width, 0), field->width,
        amount);
}

void ibis_model_settle(struct model_port *port)
{
    for (size_t i = 0; i < sizeof traffic / sizeof *traffic; i++) {
        const struct traffic *row = &traffic[i];
        add(port, row->id, row->sent, row->width, port->sent * row->per_mad);
        add(port, row->id, row->received, row->width, port->received * row->per_mad);
    }
    port->sent = port->received = 0;

    const int64_t now = port->node->model->now;
    for (struct model_growth *growth = port->growths; growth != NULL; growth = growth->next) {
        if (port->up || port->number == 0)
            growth->owed += growth->per_second * (double)(now - growth->since) / MODEL_MICROSECONDS;
        const uint64_t whole = growth->owed >= 0x1p64 ? UINT64_MAX : (uint64_t)growth->owed;
        add_to_view(port, &growth->view, whole);
        growth->owed = whole == UINT64_MAX ? 0 : growth->owed - (double)whole;
        growth->since = now;
    }
}

uint8_t *ibis_model_counters(struct model_port *port, uint16_t id)
{
    ibis_model_settle(port);
    return bytes_of(port, id);
}

void ibis_model_count(struct model_port *port, const char *name)
{
    struct model_counter counter;
    struct ibis_error ignored;
    ibis_model_find_counter(name, &counter, &ignored);
    for (size_t i = 0; i < counter.view_count; i++)
        add_to_view(port, &counter.views[i], 1);
}

bool ibis_model_put_counter(struct model_port *port, const struct model_counter *counter,
                            uint64_t value)
{
    for (size_t i = 0; i < counter->view_count; i++) {
        const struct ibis_field *field = counter->views[i].field;
        uint8_t *data = ibis_model_counters(port, counter->views[i].layout->id);
        if (data == NULL)
            return false;
        ibis_bits_set(data, field->offset, field->width,
                      model_saturated_sum(0, value, field->width));
    }
    return true;
}

static struct model_growth *find_growth(const struct model_port *port,
                                        const struct model_view *view)
{
    struct model_growth *growth = port->growths;
    while (growth != NULL && growth->view.field != view->field)
        growth = growth->next;
    return growth;
}

bool ibis_model_set_growth(struct model_port *port, const struct model_counter *counter,
                           double per_second)
{
    ibis_model_settle(port);
    for (size_t i = 0; i < counter->view_count; i++) {
        struct model_growth *growth = find_growth(port, &counter->views[i]);
        if (growth == NULL) {
            if ((growth = malloc(sizeof *growth)) == NULL)
                return false;
            *growth = (struct model_growth){port->growths, counter->views[i],
                                            .since = port->node->model->now};
            port->growths = growth;
        }
        growth->per_second = per_second;
    }
    return true;
}

double ibis_model_growth(const struct model_port *port, const struct model_counter *counter)
{
    const struct model_growth *growth = find_growth(port, &counter->views[0]);
    return growth != NULL && port->up ? growth->per_second : 0;
}

void ibis_model_drop_growths(struct model_port *port)
{
    for (struct model_growth *growth; (growth = port->growths) != NULL; free(growth))
        port->growths = growth->next;
}
