/* NVIDIA's access registers, by each of their carriers, and the older CableInfo. */
#include "fabric/store.h"
#include "mad/carriers.h"
#include "model/modules.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CABLE_INFO = IBIS_CARRIERS, EVERY_WAY = (2 << CABLE_INFO) - 1, MODULE_ADDRESS = 0x50 };
enum { FIRST_MODULE_SENSOR = 64, MOST_SENSORS = 256, PER_EIGHTH = 32, CHIP_EIGHTHS = 52 * 8 };

enum { HIGHEST_PAGE = 15, MOST_BYTES = 48 };
enum { FIRST_PORT_ID = 0x5000, FIRST_MANAGEMENT_ID = 0x9000 };

/* A bit for each carrier, and for CableInfo. Chips before EDR have only the latter. */
static unsigned ways_of(const struct model_node *node)
{
    const uint8_t *staged =
        ibis_model_kept(node->ports, IBIS_CLASS_REGISTERS, IBIS_MlnxRegisterTLV_ID, 0);
    if (staged != NULL)
        return *staged;
    for (unsigned number = 1; number <= node->port_count; number++)
        if (model_field(&node->ports[number], IBIS_PortInfo_LinkSpeedExtSupported) >=
            IBIS_PortInfo_LinkSpeedExtSupported_EDR)
            return EVERY_WAY;
    return 1U << CABLE_INFO;
}

bool ibis_model_stage_carriers(const struct model_command *command)
{
    const char *const names[] = {ibis_carriers[0].name, ibis_carriers[1].name,
                                 ibis_carriers[2].name, "cableinfo", NULL};
    uint8_t ways = 0;
    for (const char *const *word = command->words; *word != NULL; word++) {
        int way = 0;
        if (!ibis_read_word(*word, "carrier", names, sizeof *names, &way, command->error))
            return false;
        ways |= (uint8_t)(1U << way);
    }
    uint8_t *kept = ibis_model_keep(command->node->ports, IBIS_CLASS_REGISTERS,
                                    IBIS_MlnxRegisterTLV_ID, 0, MODEL_DATA_ROOM, true);
    if (kept == NULL)
        return ibis_fail_memory(command->error);
    *kept = ways;
    return true;
}

/* What a script gave a node to answer, under the register's id. */
struct staged {
    uint8_t bytes[IBIS_MAX_REGISTER], size[2];
};

bool ibis_model_stage_register(const struct model_command *command)
{
    struct staged staged = {0};
    uint32_t id = 0;
    size_t size = 0;
    if (!ibis_read_u32(command->words[0], "a register's id", 0, UINT16_MAX, &id, command->error) ||
        !ibis_read_hex(command->words[1], "a register", staged.bytes, sizeof staged.bytes, &size,
                       command->error))
        return false;
    ibis_bytes_set(staged.size, 0, sizeof staged.size, size);
    uint8_t *kept = ibis_model_keep(command->node->ports, IBIS_CLASS_REGISTERS,
                                    IBIS_MlnxRegisterBlock_ID, id, sizeof staged, true);
    if (kept == NULL)
        return ibis_fail_memory(command->error);
    memcpy(kept, &staged, sizeof staged);
    return true;
}

bool ibis_model_take_registers(struct model_port *port, const struct ibis_node_port *source)
{
    static const uint16_t ids[] = {IBIS_PCAM_ID, IBIS_PDDR_ID, IBIS_PPCNT_ID};
    struct ibis_reading reading;
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        const struct ibis_layout *layout = ibis_register_with_id(&ibis_built_in, ids[i]);
        struct model_port *holder = ibis_port_modifier(layout) != NULL ? port : port->node->ports;
        for (size_t k = 0; ibis_store_at(source, layout->name.text, k, &reading); k++) {
            if (reading.data == NULL || reading.size < layout->size)
                continue;
            uint8_t *kept = ibis_model_keep(holder, IBIS_CLASS_REGISTERS, ids[i], reading.modifier,
                                            MODEL_PAGE_SIZE, true);
            if (kept == NULL)
                return false;
            memcpy(kept, reading.data, layout->size);
        }
    }
    return true;
}

/* A register starts as its query, which is all zero past what the carrier brought. */
struct query {
    struct model_node *node;
    uint8_t bytes[IBIS_MAX_REGISTER];
};

/* In this model a port's local number is its own, and its module's is one less. */
static struct model_port *port_numbered(const struct query *query, uint64_t number)
{
    struct model_node *node = query->node;
    return number <= node->port_count && ibis_model_has_cage(&node->ports[number])
               ? &node->ports[number]
               : NULL;
}

static struct model_port *indexed_port(const struct query *query)
{
    return port_numbered(query, ibis_get(query->bytes, IBIS_MlnxPortIndex_PortHigh) << 8 |
                                    ibis_get(query->bytes, IBIS_MlnxPortIndex_PortNumber));
}

/* The index stays as it was asked. */
static void take_page(struct query *query, const uint8_t *page)
{
    const size_t start = ibis_byte_of(IBIS_PPCNT_Milliseconds);
    memcpy(query->bytes + start, page + start, MODEL_PAGE_SIZE - start);
}

static void round_to_dbm(uint8_t *bytes, ibis_field_id field, uint32_t count)
{
    enum { DARK_DBM = -40 };
    for (uint32_t i = 0; i < count; i++) {
        const double microwatts = (double)ibis_get(bytes, ibis_entry(field, i));
        ibis_put(
            bytes, ibis_entry(field, i),
            (uint16_t)(int16_t)(microwatts > 0 ? round(10 * log10(microwatts / 1000)) : DARK_DBM));
    }
}

/* The mask has a bit for each of 128 ids from `first`, counted from its end. */
static void list_registers(uint8_t *mask, uint16_t first)
{
    enum { IDS = 128 };
    for (unsigned i = 0; i < IDS; i++)
        ibis_bits_set(mask, IDS - 1U - i, 1,
                      ibis_register_with_id(&ibis_built_in, (uint16_t)(first + i)) != NULL);
}

static bool answer_management(struct query *query)
{
    list_registers(query->bytes + ibis_byte_of(IBIS_MCAM_RegisterMask), FIRST_MANAGEMENT_ID);
    return true;
}

static bool answer_capabilities(struct query *query)
{
    static const ibis_field_id features[] = {IBIS_PCAM_HasMicrowatts, IBIS_PCAM_HasSymbolBER,
                                             IBIS_PCAM_HasPDDR, IBIS_PCAM_HasStatistics};
    const uint8_t *recorded =
        ibis_model_kept(query->node->ports, IBIS_CLASS_REGISTERS, IBIS_PCAM_ID, 0);
    if (recorded != NULL)
        memcpy(query->bytes, recorded, IBIS_PCAM_SIZE);
    else
        list_registers(query->bytes + ibis_byte_of(IBIS_PCAM_RegisterMask), FIRST_PORT_ID);
    for (size_t i = 0; recorded == NULL && i < sizeof features / sizeof *features; i++)
        ibis_put(query->bytes, features[i], 1);
    return true;
}

static bool answer_diagnosis(struct query *query)
{
    uint8_t page[MODEL_PAGE_SIZE];
    const struct model_port *port = indexed_port(query);
    const uint32_t number = ibis_get_byte(query->bytes, IBIS_PDDR_Page);
    if (port == NULL || !ibis_model_diagnose(port, number, page))
        return false;
    if (number == IBIS_PDDR_Page_Module &&
        ibis_get(query->bytes, IBIS_PDDR_PowerUnit) == IBIS_PDDR_PowerUnit_dBm) {
        round_to_dbm(page, IBIS_PDDR_RxPower, IBIS_PDDR_RxPower_COUNT);
        round_to_dbm(page, IBIS_PDDR_TxPower, IBIS_PDDR_TxPower_COUNT);
        round_to_dbm(page, IBIS_PDDR_RxPowerHigh, 2);
        round_to_dbm(page, IBIS_PDDR_TxPowerHigh, 2);
    }
    take_page(query, page);
    return true;
}

static bool answer_counters(struct query *query)
{
    uint8_t page[MODEL_PAGE_SIZE];
    struct model_port *port = indexed_port(query);
    if (port == NULL ||
        !ibis_model_count_errors(port, ibis_get_byte(query->bytes, IBIS_PPCNT_Group),
                                 ibis_get(query->bytes, IBIS_PPCNT_Clear), page))
        return false;
    take_page(query, page);
    return true;
}

/* Returns one of CableInfo's refusals, or 0. */
static uint8_t read_memory(const struct model_port *port, uint64_t device, uint64_t page,
                           uint64_t address, uint64_t size, uint8_t *data)
{
    uint8_t module[MODEL_PAGE_SIZE], memory[MODEL_MODULE_PAGE_SIZE];
    ibis_model_diagnose(port, IBIS_PDDR_Page_Module, module);
    if (ibis_get(module, IBIS_PDDR_CableType) == IBIS_PDDR_CableType_Unplugged)
        return IBIS_CABLE_ABSENT;
    if (device != MODULE_ADDRESS)
        return IBIS_CABLE_BAD_DEVICE;
    if (address + size > sizeof memory || !ibis_model_module_memory(module, (uint32_t)page, memory))
        return IBIS_CABLE_BAD_RANGE;
    memcpy(data, memory + address, size);
    return 0;
}

static bool answer_memory(struct query *query)
{
    uint8_t *bytes = query->bytes;
    const struct model_port *port = port_numbered(query, ibis_get(bytes, IBIS_MCIA_Module) + 1);
    const uint64_t size = ibis_get(bytes, IBIS_MCIA_Size);
    if (port == NULL || size > IBIS_MCIA_SIZE - ibis_byte_of(IBIS_MCIA_Data))
        return false;
    const uint8_t refusal =
        read_memory(port, ibis_get(bytes, IBIS_MCIA_DeviceAddress), ibis_get(bytes, IBIS_MCIA_Page),
                    ibis_get(bytes, IBIS_MCIA_Address), size, bytes + ibis_byte_of(IBIS_MCIA_Data));
    ibis_put(bytes, IBIS_MCIA_ModuleStatus,
             refusal == 0                   ? IBIS_MCIA_ModuleStatus_Good
             : refusal == IBIS_CABLE_ABSENT ? IBIS_MCIA_ModuleStatus_Absent
                                            : IBIS_MCIA_ModuleStatus_BusError);
    return true;
}

static bool answer_versions(struct query *query)
{
    uint8_t data[MODEL_DATA_ROOM];
    ibis_model_peek(query->node->ports,
                    ibis_model_layout(IBIS_CLASS_REGISTERS, IBIS_MlnxGeneralInfo_ID),
                    IBIS_CLASS_REGISTERS, 0, data);
    memcpy(query->bytes, data, IBIS_MlnxGeneralInfo_SIZE);
    return true;
}

static bool answer_temperature(struct query *query)
{
    uint8_t module[MODEL_PAGE_SIZE];
    const uint64_t sensor = ibis_get(query->bytes, IBIS_MTMP_Sensor);
    const struct model_port *port = sensor >= FIRST_MODULE_SENSOR && sensor < MOST_SENSORS
                                        ? port_numbered(query, sensor - FIRST_MODULE_SENSOR + 1)
                                        : NULL;
    int eighths = CHIP_EIGHTHS;
    if (port != NULL && ibis_model_diagnose(port, IBIS_PDDR_Page_Module, module))
        eighths = (int16_t)ibis_get(module, IBIS_PDDR_Temperature) / PER_EIGHTH;
    ibis_put(query->bytes, IBIS_MTMP_Temperature, (uint16_t)eighths);
    ibis_put(query->bytes, IBIS_MTMP_Highest, (uint16_t)eighths);
    return sensor == 0 || port != NULL;
}

static bool answer_port_number(struct query *query)
{
    const uint64_t number = ibis_get(query->bytes, IBIS_PLIB_LocalPort);
    ibis_put(query->bytes, IBIS_PLIB_PortNumber, number);
    return port_numbered(query, number) != NULL;
}

static bool answer_lanes(struct query *query)
{
    const uint64_t number = ibis_get(query->bytes, IBIS_PMLP_LocalPort);
    ibis_put(query->bytes, IBIS_PMLP_Lanes, 4);
    ibis_put(query->bytes, IBIS_PMLP_Module, number - 1);
    return port_numbered(query, number) != NULL;
}

static bool answer_label(struct query *query)
{
    const uint64_t number = ibis_get(query->bytes, IBIS_PLLP_LocalPort);
    ibis_put(query->bytes, IBIS_PLLP_Cage, number);
    return port_numbered(query, number) != NULL;
}

static bool answer_system(struct query *query)
{
    enum { ROOM = 20 };
    char *text = (char *)query->bytes;
    snprintf(text + ibis_byte_of(IBIS_MSGI_SerialNumber), ROOM, "SIM%016" PRIX64,
             ibis_get(query->node->info, IBIS_NodeInfo_SystemImageGUID));
    snprintf(text + ibis_byte_of(IBIS_MSGI_PartNumber), ROOM, "MODEL-%04" PRIX64,
             ibis_get(query->node->info, IBIS_NodeInfo_DeviceID));
    return true;
}

/* False is a bad parameter. */
static const struct {
    uint16_t id, size;
    bool (*answer)(struct query *query);
} registers[] = {
    {IBIS_PCAM_ID, IBIS_PCAM_SIZE, answer_capabilities},
    {IBIS_PDDR_ID, IBIS_PDDR_SIZE, answer_diagnosis},
    {IBIS_PPCNT_ID, IBIS_PPCNT_SIZE, answer_counters},
    {IBIS_MCIA_ID, IBIS_MCIA_SIZE, answer_memory},
    {IBIS_MGIR_ID, IBIS_MGIR_SIZE, answer_versions},
    {IBIS_MTMP_ID, IBIS_MTMP_SIZE, answer_temperature},
    {IBIS_PLIB_ID, IBIS_PLIB_SIZE, answer_port_number},
    {IBIS_PMLP_ID, IBIS_PMLP_SIZE, answer_lanes},
    {IBIS_PLLP_ID, IBIS_PLLP_SIZE, answer_label},
    {IBIS_MCAM_ID, IBIS_MCAM_SIZE, answer_management},
    {IBIS_MSGI_ID, IBIS_MSGI_SIZE, answer_system},
    {0},
};

static uint16_t answer(struct model_node *node, uint8_t *mad, const struct ibis_cargo *cargo)
{
    const struct staged *staged = (const struct staged *)ibis_model_kept(
        node->ports, IBIS_CLASS_REGISTERS, IBIS_MlnxRegisterBlock_ID, cargo->id);
    if (staged != NULL && cargo->query)
        return ibis_carrier_answer(mad, staged->bytes,
                                   ibis_bytes_get(staged->size, 0, sizeof staged->size), 0);
    struct query query = {.node = node};
    size_t row = 0;
    memcpy(query.bytes, mad + cargo->start, cargo->size);
    while (registers[row].answer != NULL && registers[row].id != cargo->id)
        row++;
    const uint16_t refusal = !cargo->query                    ? IBIS_STATUS_UNSUPPORTED
                             : registers[row].answer == NULL  ? IBIS_STATUS_NO_SUCH_REGISTER
                             : !registers[row].answer(&query) ? IBIS_STATUS_BAD_PARAMETER
                                                              : 0;
    return ibis_carrier_answer(mad, query.bytes, registers[row].size, refusal);
}

static uint16_t get_register(struct model_request *request)
{
    const struct ibis_class *facts = ibis_class_of(request->mgmt_class);
    const struct ibis_header header = {
        request->mgmt_class, .method = request->is_set ? IBIS_METHOD_SET : IBIS_METHOD_GET,
        .attribute = request->id, .modifier = request->modifier};
    uint8_t mad[IBIS_MAD_SIZE];
    struct ibis_cargo cargo;
    ibis_mad_build(mad, &header, &(struct ibis_address){0});
    memcpy(mad + facts->data_offset, request->given, facts->data_size);
    if (!ibis_carrier_open(mad, &cargo) || (ways_of(request->node) >> cargo.carrier & 1) == 0)
        return MODEL_BAD_ATTRIBUTE;

    const uint16_t status = answer(request->node, mad, &cargo);
    memcpy(request->data, mad + facts->data_offset, facts->data_size);
    return status;
}

static uint16_t get_cable_info(struct model_request *request)
{
    const uint8_t *given = request->given;
    const uint64_t page = ibis_get(given, IBIS_MlnxCableInfo_Page),
                   size = ibis_get(given, IBIS_MlnxCableInfo_Size);
    const uint32_t start = ibis_byte_of(IBIS_MlnxCableInfo_Data);
    if ((ways_of(request->node) >> CABLE_INFO & 1) == 0)
        return MODEL_BAD_ATTRIBUTE;
    memcpy(request->data, given, start);
    const uint8_t refusal =
        ibis_model_select_port(request, request->modifier) != MODEL_OK ? IBIS_CABLE_BAD_PORT
        : !ibis_model_has_cage(request->port)                          ? IBIS_CABLE_NO_CAGE
        : page > HIGHEST_PAGE                                          ? IBIS_CABLE_PAGE_TOO_HIGH
        : size > MOST_BYTES
            ? IBIS_CABLE_BAD_RANGE
            : read_memory(request->port, ibis_get(given, IBIS_MlnxCableInfo_DeviceAddress), page,
                          ibis_get(given, IBIS_MlnxCableInfo_Address), size, request->data + start);
    return (uint16_t)(refusal << 8);
}

const struct model_attribute ibis_model_register_attributes[] = {
    {IBIS_CLASS_REGISTERS, IBIS_MlnxRegisterBlock_ID, MODEL_MELLANOX_ONLY, get_register, NULL},
    {IBIS_CLASS_REGISTERS, IBIS_MlnxRegisterTLV_ID, MODEL_MELLANOX_ONLY, get_register, NULL},
    {IBIS_CLASS_SMP, IBIS_MlnxRegisterTLV_ID, MODEL_MELLANOX_ONLY, get_register, NULL},
    {IBIS_CLASS_SMP, IBIS_MlnxCableInfo_ID, MODEL_MELLANOX_ONLY | MODEL_READ_ONLY, get_cable_info,
     NULL},
    {0},
};
