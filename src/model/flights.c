#include "model/flights.h"

#include "fabric/fabric.h"
#include "model/agents.h"
#include "model/clients.h"

#include <stdlib.h>

struct model_flight *ibis_model_new_flight(struct model_port *port, size_t length)
{
    struct model_flight *flight =
        calloc(1, sizeof *flight + (length < IBIS_MAD_SIZE ? IBIS_MAD_SIZE : length));
    if (flight != NULL) {
        flight->port = port;
        flight->length = length;
    }
    return flight;
}

static bool is_earlier(const struct model_flight *a, const struct model_flight *b)
{
    return a->due != b->due ? a->due < b->due : a->serial < b->serial;
}

bool ibis_model_schedule(struct model_flight *flight, enum model_stage stage, int64_t wait_us)
{
    struct ibis_model *model = flight->port->node->model;
    flight->stage = stage;
    flight->next = NULL;
    if (wait_us <= 0) {
        *(model->first == NULL ? &model->first : &model->last->next) = flight;
        model->last = flight;
        return true;
    }
    struct ibis_error ignored;
    struct model_flight **heap = ibis_grow(model->later, model->later_count, &model->later_room,
                                           sizeof(struct model_flight *), &ignored);
    if (heap == NULL) {
        free(flight);
        return false;
    }
    model->later = heap;
    flight->due = model->now + wait_us;
    flight->serial = model->serial++;
    size_t place = model->later_count++;
    for (; place > 0 && is_earlier(flight, heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = flight;
    return true;
}

static struct model_flight *take_earliest(struct ibis_model *model)
{
    struct model_flight **heap = model->later, *earliest = heap[0];
    struct model_flight *moved = heap[--model->later_count];
    size_t place = 0;
    for (size_t child = 1; child < model->later_count; place = child, child = 2 * child + 1) {
        child += child + 1 < model->later_count && is_earlier(heap[child + 1], heap[child]);
        if (is_earlier(moved, heap[child]))
            break;
        heap[place] = heap[child];
    }
    heap[place] = moved;
    return earliest;
}

static struct model_flight *take_due(struct ibis_model *model, int64_t now_us)
{
    if (model->later_count > 0 && model->later[0]->due <= now_us)
        return take_earliest(model);
    struct model_flight *flight = model->first;
    if (flight != NULL)
        model->first = flight->next;
    return flight;
}

void ibis_model_advance(struct ibis_model *model, int64_t now_us)
{
    model->now = now_us > model->now ? now_us : model->now;
    for (struct model_flight *flight; (flight = take_due(model, model->now)) != NULL;) {
        if (flight->stage == MODEL_REPEATING) {
            ibis_model_repeat_trap(flight);
        } else if (flight->stage == MODEL_LEAVING && ibis_model_travel(flight)) {
            ibis_model_receive(flight);
        } else {
            if (flight->stage == MODEL_ARRIVED)
                ibis_model_hand_over(flight);
            free(flight);
        }
    }
}

int64_t ibis_model_next_wake(const struct ibis_model *model)
{
    if (model->first != NULL)
        return model->now;
    return model->later_count > 0 ? model->later[0]->due : IBIS_MODEL_NEVER;
}

void ibis_model_drop_flights(struct ibis_model *model)
{
    for (struct model_flight *flight; (flight = take_due(model, IBIS_MODEL_NEVER)) != NULL;)
        free(flight);
    free(model->later);
}
