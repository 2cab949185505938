/* What a port says of its module and its physical link, as the pages of its access registers. */
#ifndef IBIS_MODEL_MODULES_H
#define IBIS_MODEL_MODULES_H

#include "model/agents.h"
#include "model/control.h"

enum { MODEL_PAGE_SIZE = IBIS_PDDR_SIZE, MODEL_MODULE_PAGE_SIZE = 256 };

extern const struct model_attribute ibis_model_register_attributes[];

/* modules.c */

/* Whether a cable can be plugged in there: not so at port 0, or between a switch's own parts. */
bool ibis_model_has_cage(const struct model_port *port);
/* A page of PDDR, with power in microwatts. False if there is no such page. */
bool ibis_model_diagnose(const struct model_port *port, uint32_t page,
                         uint8_t bytes[MODEL_PAGE_SIZE]);
/* A group of PPCNT. False if there is no such group. */
bool ibis_model_count_errors(struct model_port *port, uint32_t group, bool clear,
                             uint8_t bytes[MODEL_PAGE_SIZE]);
/* Forgets the reason that `down` gave. */
void ibis_model_end_trouble(struct model_port *port);

model_action ibis_model_stage_module, ibis_model_stage_ber, ibis_model_stage_down;

/* memory.c: a page of the module's own memory, lower half included. False if it has no such page.
 */
bool ibis_model_module_memory(const uint8_t *module, uint32_t page,
                              uint8_t memory[MODEL_MODULE_PAGE_SIZE]);

/* registers.c */
model_action ibis_model_stage_carriers, ibis_model_stage_register;
/* Takes over the registers that a fabric holds of the port. False if memory ran out. */
bool ibis_model_take_registers(struct model_port *port, const struct ibis_node_port *source);

#endif
