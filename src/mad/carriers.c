#include "mad/carriers.h"

#include <ibis/fields.h>
#include <string.h>
#include <sys/param.h>

enum { WORD = 4, OPERATION_WORDS = 4 };

const struct ibis_carrier_facts ibis_carriers[IBIS_CARRIERS + 1] = {
    {"blocks", IBIS_CLASS_REGISTERS, IBIS_METHOD_GET, IBIS_MlnxRegisterBlock_ID, IBIS_MAX_REGISTER},
    {"tlv", IBIS_CLASS_REGISTERS, IBIS_METHOD_SET, IBIS_MlnxRegisterTLV_ID, 204},
    {"smp", IBIS_CLASS_SMP, IBIS_METHOD_SET, IBIS_MlnxRegisterTLV_ID, 44},
};

static uint32_t data_offset(const uint8_t *mad)
{
    return ibis_class_of(mad[IBIS_AT_CLASS])->data_offset;
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void open_blocks(const uint8_t *mad, struct ibis_cargo *cargo)
{
    const uint64_t modifier = ibis_bytes_get(mad, IBIS_AT_MODIFIER, 4);
    *cargo = (struct ibis_cargo){
        .carrier = IBIS_CARRIER_BLOCKS,
        .id = (uint16_t)modifier,
        .block = (uint16_t)ibis_get(mad + data_offset(mad), IBIS_MlnxRegisterBlock_Block),
        .start = data_offset(mad) + ibis_byte_of(IBIS_MlnxRegisterBlock_Data),
        .room = IBIS_REGISTER_BLOCK_SIZE,
        .size = IBIS_REGISTER_BLOCK_SIZE,
        .query = mad[IBIS_AT_METHOD] == IBIS_METHOD_GET && modifier <= UINT16_MAX,
    };
}

/* Anything but one operation and one register could hide a second operation. */
static void open_tlv(const uint8_t *mad, enum ibis_carrier carrier, struct ibis_cargo *cargo)
{
    const uint8_t *data = mad + data_offset(mad);
    const uint32_t words = (uint32_t)ibis_get(data, IBIS_MlnxRegisterTLV_RegisterWords);
    const uint32_t room = ibis_carriers[carrier].largest, size = words > 0 ? (words - 1) * WORD : 0;
    const uint32_t start = data_offset(mad) + ibis_byte_of(IBIS_MlnxRegisterTLV_Data);
    const uint8_t method = mad[IBIS_AT_METHOD];
    *cargo = (struct ibis_cargo){
        .carrier = carrier,
        .id = (uint16_t)ibis_get(data, IBIS_MlnxRegisterTLV_RegisterID),
        .start = start,
        .room = room,
        .size = MIN(size, room),
    };
    cargo->query =
        (method == IBIS_METHOD_GET || method == IBIS_METHOD_SET) &&
        ibis_get(data, IBIS_MlnxRegisterTLV_OperationType) ==
            IBIS_MlnxRegisterTLV_OperationType_Operation &&
        ibis_get(data, IBIS_MlnxRegisterTLV_OperationWords) == OPERATION_WORDS &&
        ibis_get(data, IBIS_MlnxRegisterTLV_Operation) == IBIS_MlnxRegisterTLV_Operation_Query &&
        ibis_get(data, IBIS_MlnxRegisterTLV_RegisterType) ==
            IBIS_MlnxRegisterTLV_RegisterType_Register &&
        size <= room && is_zero(mad + start + size, room - size);
}

bool ibis_carrier_open(const uint8_t *mad, struct ibis_cargo *cargo)
{
    const uint8_t mgmt_class = mad[IBIS_AT_CLASS];
    const uint16_t attribute = ibis_mad_attribute(mad);
    if (attribute == IBIS_MlnxRegisterBlock_ID && mgmt_class == IBIS_CLASS_REGISTERS)
        open_blocks(mad, cargo);
    else if (attribute == IBIS_MlnxRegisterTLV_ID && mgmt_class == IBIS_CLASS_REGISTERS)
        open_tlv(mad, IBIS_CARRIER_TLV, cargo);
    else if (attribute == IBIS_MlnxRegisterTLV_ID && ibis_class_is_smp(mgmt_class))
        open_tlv(mad, IBIS_CARRIER_SMP, cargo);
    else
        return false;
    return true;
}

void ibis_carrier_pack(uint8_t *mad, enum ibis_carrier carrier, const struct ibis_layout *layout,
                       const uint8_t *index, uint16_t block)
{
    uint8_t *data = mad + data_offset(mad);
    if (carrier == IBIS_CARRIER_BLOCKS) {
        ibis_bytes_set(mad, IBIS_AT_MODIFIER, 4, layout->id);
        ibis_put(data, IBIS_MlnxRegisterBlock_Block, block);
        memcpy(data + ibis_byte_of(IBIS_MlnxRegisterBlock_Data), index, IBIS_REGISTER_BLOCK_SIZE);
        return;
    }
    ibis_bytes_set(mad, IBIS_AT_MODIFIER, 4, 0);
    ibis_put(data, IBIS_MlnxRegisterTLV_OperationType,
             IBIS_MlnxRegisterTLV_OperationType_Operation);
    ibis_put(data, IBIS_MlnxRegisterTLV_OperationWords, OPERATION_WORDS);
    ibis_put(data, IBIS_MlnxRegisterTLV_RegisterID, layout->id);
    ibis_put(data, IBIS_MlnxRegisterTLV_Operation, IBIS_MlnxRegisterTLV_Operation_Query);
    ibis_put(data, IBIS_MlnxRegisterTLV_OperationClass,
             IBIS_MlnxRegisterTLV_OperationClass_Register);
    ibis_put(data, IBIS_MlnxRegisterTLV_RegisterType, IBIS_MlnxRegisterTLV_RegisterType_Register);
    ibis_put(data, IBIS_MlnxRegisterTLV_RegisterWords, layout->size / WORD + 1);
    memcpy(data + ibis_byte_of(IBIS_MlnxRegisterTLV_Data), index, layout->size);
}

/* The last row is for every other status. */
static const struct {
    uint8_t inner;
    uint16_t usual;
    const char *text;
} statuses[] = {
    {IBIS_MlnxRegisterTLV_RegisterStatus_Busy, IBIS_STATUS_BUSY, "the device stayed busy"},
    {IBIS_MlnxRegisterTLV_RegisterStatus_NoSuchRegister, IBIS_STATUS_NO_SUCH_REGISTER,
     "the device has no such register"},
    {IBIS_MlnxRegisterTLV_RegisterStatus_BadParameter, IBIS_STATUS_BAD_PARAMETER,
     "bad parameter, such as a port, a page or a sensor that the device lacks"},
    {IBIS_MlnxRegisterTLV_RegisterStatus_BadMethod, IBIS_STATUS_UNSUPPORTED,
     "the device gives no access to that register in this way"},
    {IBIS_MlnxRegisterTLV_RegisterStatus_TooShort, 0, "the register is longer than was declared"},
    {IBIS_MlnxRegisterTLV_RegisterStatus_Internal, 0,
     "`ibis help MlnxRegisterTLV` names the high byte, under RegisterStatus"},
};
enum { OTHER_STATUS = sizeof statuses / sizeof *statuses - 1 };

static size_t row_of(uint16_t status)
{
    size_t row = 0;
    while (row < OTHER_STATUS && (status > UINT8_MAX ? statuses[row].inner != status >> 8
                                                     : statuses[row].usual != status))
        row++;
    return row;
}

uint16_t ibis_carrier_answer(uint8_t *mad, const uint8_t *bytes, size_t size, uint16_t refusal)
{
    struct ibis_cargo cargo;
    if (!ibis_carrier_open(mad, &cargo))
        return IBIS_STATUS_UNSUPPORTED;
    const size_t from = (size_t)cargo.block * IBIS_REGISTER_BLOCK_SIZE;
    if (refusal == 0 && from >= size)
        refusal = IBIS_STATUS_BAD_PARAMETER;
    if (refusal == 0) {
        memset(mad + cargo.start, 0, cargo.room);
        memcpy(mad + cargo.start, bytes + from, MIN(size - from, cargo.size));
    }
    if (cargo.carrier == IBIS_CARRIER_BLOCKS)
        return refusal & UINT8_MAX;
    uint8_t *data = mad + data_offset(mad);
    ibis_put(data, IBIS_MlnxRegisterTLV_IsResponse, 1);
    ibis_put(data, IBIS_MlnxRegisterTLV_RegisterStatus,
             refusal == 0 ? 0 : statuses[row_of(refusal)].inner);
    return 0;
}

uint16_t ibis_carrier_status(const uint8_t *reply)
{
    const uint16_t status = ibis_mad_status(reply);
    if (status != 0 || ibis_mad_attribute(reply) != IBIS_MlnxRegisterTLV_ID)
        return status;
    const uint16_t inner =
        (uint16_t)(ibis_get(reply + data_offset(reply), IBIS_MlnxRegisterTLV_RegisterStatus) << 8);
    return inner == 0 ? 0 : inner | statuses[row_of(inner)].usual;
}

const char *ibis_carrier_status_text(uint16_t status)
{
    const size_t row = row_of(status);
    return row == OTHER_STATUS && status <= UINT8_MAX
               ? ibis_status_text(IBIS_CLASS_REGISTERS, status)
               : statuses[row].text;
}

const char *ibis_mad_status_text(const uint8_t *reply, uint16_t status)
{
    static const char *const refusals[] = {
        "there is no such port",     "the port takes no module", "no cable is plugged in",
        "the module has no memory",  "the page is above 15",     "the address or size is bad",
        "the device address is bad", "a module blocks the bus",  "the modules' bus is busy",
    };
    const size_t row = (size_t)(status >> 8) - 1;
    const bool own = ibis_class_is_smp(reply[IBIS_AT_CLASS]) &&
                     ibis_mad_attribute(reply) == IBIS_MlnxCableInfo_ID &&
                     row < sizeof refusals / sizeof *refusals;
    return own ? refusals[row] : ibis_status_text(reply[IBIS_AT_CLASS], status);
}

const struct ibis_layout *ibis_register_with_id(const struct ibis_registry *registry, uint16_t id)
{
    const struct ibis_layout *layout = registry->newest;
    while (layout != NULL && !(layout->is_register && layout->id == id && !layout->replaced))
        layout = layout->older;
    return layout;
}

uint16_t ibis_register_extent(const struct ibis_layout *layout, const uint8_t *index,
                              const uint8_t *mask)
{
    uint32_t end = 0;
    for (const struct ibis_field *field = layout->fields;
         field < layout->fields + layout->field_count; field++) {
        bool possible = ibis_field_present(field, index, 0);
        for (size_t i = 0; mask != NULL && i < field->condition_count; i++) {
            const struct ibis_sibling *other = &field->conditions[i].field;
            possible |= ibis_bits_get(mask, ibis_sibling_offset(field, other), other->width) == 0;
        }
        if (possible)
            end = MAX(end, field->offset + (ibis_field_entries(field) - 1) * field->stride +
                               field->width);
    }
    return (uint16_t)howmany(end, 8);
}

/* A module forgets an alarm once it is read. SFF-8636 keeps some at bytes 14 to 21 too, but there
 * a CMIS module has its temperature, and a MAD does not say which kind it is for. */
static const char *effect_on_module(uint64_t device, uint64_t page, uint64_t address, uint64_t size)
{
    enum { DIAGNOSTICS_OF_SFP = 0x51, CMIS_LANE_PAGE = 0x11 };
    enum { FIRST_FLAG = 3, LAST_FLAG = 13, FIRST_LANE_FLAG = 134, LAST_LANE_FLAG = 153 };
    const bool flags = address <= LAST_FLAG && address + size > FIRST_FLAG;
    const bool lane_flags =
        page == CMIS_LANE_PAGE && address <= LAST_LANE_FLAG && address + size > FIRST_LANE_FLAG;
    return device != DIAGNOSTICS_OF_SFP && (flags || lane_flags)
               ? "reading those bytes clears the module's alarms"
               : NULL;
}

static bool sets_acting_field(const struct ibis_layout *layout, const uint8_t *index, uint32_t base)
{
    for (const struct ibis_field *field = layout->fields;
         field < layout->fields + layout->field_count; field++) {
        const bool matters = field->no_change || field->layout != NULL;
        for (uint32_t i = 0; matters && i < ibis_field_entries(field); i++) {
            const uint32_t offset = base + field->offset + i * field->stride;
            if (ibis_field_present(field, index, base) &&
                (field->layout != NULL ? sets_acting_field(field->layout, index, offset)
                                       : ibis_bits_get(index, offset, field->width) != 0))
                return true;
        }
    }
    return false;
}

const char *ibis_register_effect(const struct ibis_registry *registry, uint16_t id,
                                 const uint8_t index[IBIS_REGISTER_BLOCK_SIZE])
{
    enum { LATCHED_FLAGS_PAGE = 9 };
    uint8_t whole[IBIS_MAX_REGISTER] = {0};
    memcpy(whole, index, IBIS_REGISTER_BLOCK_SIZE);
    /* A second name for a register may not know the bit that clears it. */
    for (const struct ibis_layout *layout = registry->newest; layout; layout = layout->older)
        if (layout->is_register && layout->id == id && !layout->replaced &&
            sets_acting_field(layout, whole, 0))
            return "this query sets a field that clears or changes something";
    if (id == IBIS_PDDR_ID && ibis_get(index, IBIS_PDDR_Page) == LATCHED_FLAGS_PAGE)
        return "reading that page clears the module's alarms";
    if (id == IBIS_MCIA_ID)
        return effect_on_module(ibis_get(index, IBIS_MCIA_DeviceAddress),
                                ibis_get(index, IBIS_MCIA_Page), ibis_get(index, IBIS_MCIA_Address),
                                ibis_get(index, IBIS_MCIA_Size));
    return NULL;
}

static const char *effect_of_cargo(const struct ibis_registry *registry, const uint8_t *mad,
                                   const struct ibis_cargo *cargo)
{
    uint8_t index[IBIS_REGISTER_BLOCK_SIZE] = {0};
    memcpy(index, mad + cargo->start, cargo->room);
    if (!cargo->query)
        return "it sends only queries of registers, and this MAD holds something else";
    for (const struct ibis_layout *layout = registry->newest; layout; layout = layout->older)
        if (layout->is_register && layout->id == cargo->id && !layout->replaced && layout->acts)
            return "reading this register acts on the device, so it is a write";
    if (ibis_register_with_id(registry, cargo->id) == NULL && !is_zero(index, sizeof index))
        return "this register is not declared, so a bit that is set in it may clear something";
    return ibis_register_effect(registry, cargo->id, index);
}

bool ibis_carrier_judges(const struct ibis_registry *registry, const uint8_t *mad,
                         const char **effect)
{
    struct ibis_cargo cargo;
    const uint8_t *data = mad + data_offset(mad);
    const bool get = mad[IBIS_AT_METHOD] == IBIS_METHOD_GET;
    if (get && ibis_mad_attribute(mad) == IBIS_MlnxCableInfo_ID &&
        ibis_class_is_smp(mad[IBIS_AT_CLASS])) {
        *effect = effect_on_module(ibis_get(data, IBIS_MlnxCableInfo_DeviceAddress),
                                   ibis_get(data, IBIS_MlnxCableInfo_Page),
                                   ibis_get(data, IBIS_MlnxCableInfo_Address),
                                   ibis_get(data, IBIS_MlnxCableInfo_Size));
        return true;
    }
    /* An empty Get only asks whether the attribute exists. */
    if (!ibis_carrier_open(mad, &cargo) ||
        (get && cargo.carrier != IBIS_CARRIER_BLOCKS &&
         is_zero(data, ibis_class_of(mad[IBIS_AT_CLASS])->data_size)))
        return false;
    *effect = effect_of_cargo(registry, mad, &cargo);
    return true;
}
