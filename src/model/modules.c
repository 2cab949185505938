#include "model/modules.h"

#include "mad/carriers.h"
#include "model/counters.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 4, PER_DEGREE = 256, MICROWATTS = 1000, AGGREGATION_DEVICE = 0xcf09 };
enum { NO_ERRORS_COEFFICIENT = 15, NO_ERRORS_MAGNITUDE = 255, CMIS_WHOLE_METRES = 0x40 };
enum { NO_TROUBLE = 0, DISABLED = 1, REMOTE_FAULT = 14, NO_SIGNAL = 57, UNPLUGGED = 1024 };

static const struct trouble {
    const char *name;
    uint16_t code;
    uint8_t reason;
    const char *text;
} troubles[] = {
    {"unplugged", UNPLUGGED, IBIS_PDDR_LocalReason_Unplugged, "The cable is unplugged."},
    {"disabled", DISABLED, IBIS_PDDR_LocalReason_Command, "The port was closed by a command."},
    {"negotiation", 2, 0, "The two ends did not agree on a speed."},
    {"training", 5, 0, "Link training failed."},
    {"remote", REMOTE_FAULT, 0, "The other end reports a fault."},
    {"integrity", 15, IBIS_PDDR_LocalReason_HighBER, "The signal is too poor."},
    {"dark", NO_SIGNAL, 0, "No signal is received."},
    {"memory", 1027, 0, "The module's memory cannot be read."},
    {"unsupported", 1029, 0, "The cable is not supported."},
    {"heat", 1030, IBIS_PDDR_LocalReason_Heat, "The module is too hot."},
    {"power", 1032, 0, "The module needs more power than the port has."},
    {NULL, NO_TROUBLE, 0, "No trouble was seen."},
};

static uint8_t *kept(const struct model_port *port, uint16_t id, uint32_t page)
{
    return ibis_model_kept(port, IBIS_CLASS_REGISTERS, id, page);
}

static bool keep(struct model_port *port, uint16_t id, uint32_t page, const uint8_t *bytes)
{
    uint8_t *place = ibis_model_keep(port, IBIS_CLASS_REGISTERS, id, page, MODEL_PAGE_SIZE, true);
    return place != NULL && memcpy(place, bytes, MODEL_PAGE_SIZE) != NULL;
}

/* Text is padded with spaces, as in a module. */
static void put_text(uint8_t *bytes, ibis_field_id field, size_t size, const char *text)
{
    memset(bytes + ibis_byte_of(field), ' ', size);
    memcpy(bytes + ibis_byte_of(field), text, strnlen(text, size));
}

static bool is_aggregation_node(const struct model_node *node)
{
    return ibis_get(node->info, IBIS_NodeInfo_DeviceID) == AGGREGATION_DEVICE;
}

bool ibis_model_has_cage(const struct model_port *port)
{
    return port->number > 0 && !is_aggregation_node(port->node) &&
           (port->peer == NULL || !is_aggregation_node(port->peer->node));
}

/* The same at both ends of a cable, and at every start. */
static uint64_t cable_number(const struct model_port *port)
{
    uint64_t number = 0;
    const struct model_port *const ends[] = {port, port->peer != NULL ? port->peer : port};
    for (size_t i = 0; i < 2; i++) {
        const uint64_t end =
            ibis_get(ends[i]->node->info, IBIS_NodeInfo_NodeGUID) << 8 | ends[i]->number;
        const uint64_t mixed = end * UINT64_C(0x9e3779b97f4a7c15);
        number += (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 24;
    }
    return number;
}

static bool is_cmis_port(const struct model_port *port)
{
    return model_field(port, IBIS_PortInfo_LinkSpeedExtSupported) >=
           IBIS_PortInfo_LinkSpeedExtSupported_NDR;
}

static bool is_cmis(const uint8_t *module)
{
    return ibis_get(module, IBIS_PDDR_Identifier) >= IBIS_PDDR_Identifier_SFP_DD;
}

static void put_metres(uint8_t *module, uint32_t metres)
{
    ibis_put(module, IBIS_PDDR_Length, metres | (is_cmis(module) ? CMIS_WHOLE_METRES : 0));
}

/* A sound optical cable, whose figures differ a little from the next one's. */
static void make_module(const struct model_port *port, uint8_t *bytes)
{
    static const struct {
        ibis_field_id field;
        uint16_t value;
    } usual[] = {
        {IBIS_PDDR_CableType, IBIS_PDDR_CableType_Active},
        {IBIS_PDDR_Voltage, 32900},
        {IBIS_PDDR_TemperatureHigh, 80 * PER_DEGREE},
        {IBIS_PDDR_TemperatureLow, (uint16_t)(-10 * PER_DEGREE)},
        {IBIS_PDDR_VoltageHigh, 35000},
        {IBIS_PDDR_VoltageLow, 31000},
        {IBIS_PDDR_RxPowerHigh, 3467},
        {IBIS_PDDR_RxPowerLow, 126},
        {IBIS_PDDR_TxPowerHigh, 3467},
        {IBIS_PDDR_TxPowerLow, 158},
        {IBIS_PDDR_Wavelength, 850},
    };
    const uint64_t cable = cable_number(port);
    const bool to_host = !port->node->is_switch || (port->peer && !port->peer->node->is_switch);
    char text[sizeof "SIM0123456789"];
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        ibis_put(bytes, usual[i].field, usual[i].value);
    ibis_put(bytes, IBIS_PDDR_Identifier,
             is_cmis_port(port) ? IBIS_PDDR_Identifier_OSFP : IBIS_PDDR_Identifier_QSFP28);
    put_metres(bytes, to_host ? 5 : 20);
    put_text(bytes, IBIS_PDDR_VendorName, 16, "Model");
    put_text(bytes, IBIS_PDDR_PartNumber, 16, to_host ? "AOC-005" : "AOC-020");
    put_text(bytes, IBIS_PDDR_Revision, 4, "A1");
    snprintf(text, sizeof text, "SIM%010" PRIX64, cable & UINT64_C(0xffffffffff));
    put_text(bytes, IBIS_PDDR_SerialNumber, 16, text);
    put_text(bytes, IBIS_PDDR_DateCode, 8, "240115");
    ibis_put(bytes, IBIS_PDDR_Temperature, (41 + (cable + port->number) % 9) * PER_DEGREE);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const uint64_t spread = cable >> 8 * lane & 0xff;
        ibis_put(bytes, ibis_entry(IBIS_PDDR_RxPower, lane), 1000 + spread);
        ibis_put(bytes, ibis_entry(IBIS_PDDR_TxPower, lane), 1300 + spread);
        ibis_put(bytes, ibis_entry(IBIS_PDDR_Bias, lane), 3700 + spread);
    }
}

static void own_module(const struct model_port *port, uint8_t *bytes)
{
    const uint8_t *staged = kept(port, IBIS_PDDR_ID, IBIS_PDDR_Page_Module);
    memset(bytes, 0, MODEL_PAGE_SIZE);
    if (staged != NULL)
        memcpy(bytes, staged, MODEL_PAGE_SIZE);
    else
        make_module(port, bytes);
}

static void put_trouble(uint8_t *bytes, uint16_t code)
{
    const struct trouble *row = troubles;
    while (row->name != NULL && row->code != code)
        row++;
    ibis_put(bytes, IBIS_PDDR_TroubleCode, code);
    memcpy(bytes + ibis_byte_of(IBIS_PDDR_TroubleText), row->text, strlen(row->text));
}

/* The page that `down` staged or a snapshot recorded, while it holds. */
static const uint8_t *staged_trouble(const struct model_port *port)
{
    const uint8_t *page = kept(port, IBIS_PDDR_ID, IBIS_PDDR_Page_Trouble);
    return page != NULL && !port->up && ibis_get(page, IBIS_PDDR_TroubleCode) != NO_TROUBLE ? page
                                                                                            : NULL;
}

static bool is_empty(const struct model_port *port)
{
    const uint8_t *trouble = staged_trouble(port);
    if (trouble != NULL)
        return ibis_get(trouble, IBIS_PDDR_TroubleCode) == UNPLUGGED;
    return port->pulled || (port->peer == NULL && !kept(port, IBIS_PDDR_ID, IBIS_PDDR_Page_Module));
}

static uint16_t trouble_code(const struct model_port *port)
{
    const uint8_t *staged = staged_trouble(port);
    if (port->up || staged != NULL)
        return staged != NULL ? (uint16_t)ibis_get(staged, IBIS_PDDR_TroubleCode) : NO_TROUBLE;
    if (model_field(port, IBIS_PortInfo_PortPhysicalState) ==
        IBIS_PortInfo_PortPhysicalState_Disabled)
        return DISABLED;
    return is_empty(port) ? UNPLUGGED : NO_SIGNAL;
}

void ibis_model_end_trouble(struct model_port *port)
{
    uint8_t *page = kept(port, IBIS_PDDR_ID, IBIS_PDDR_Page_Trouble);
    if (page != NULL)
        memset(page, 0, MODEL_PAGE_SIZE);
}

static void tell_operation(const struct model_port *port, uint8_t *bytes)
{
    enum { FDR_BIT = 4 };
    const uint64_t extended = model_field(port, IBIS_PortInfo_LinkSpeedExtActive);
    const uint64_t width = model_field(port, IBIS_PortInfo_LinkWidthActive);
    ibis_put(bytes, IBIS_PDDR_Protocol, IBIS_PDDR_Protocol_InfiniBand);
    ibis_put(bytes, IBIS_PDDR_ManagerState,
             port->up                         ? IBIS_PDDR_ManagerState_Active
             : trouble_code(port) == DISABLED ? IBIS_PDDR_ManagerState_Disabled
                                              : IBIS_PDDR_ManagerState_Polling);
    ibis_put(bytes, IBIS_PDDR_LinkState,
             port->up ? IBIS_PDDR_LinkState_Up : IBIS_PDDR_LinkState_Polling);
    if (!port->up)
        return;
    ibis_put(bytes, IBIS_PDDR_WidthActive,
             width == IBIS_PortInfo_LinkWidthActive_1x   ? IBIS_PDDR_WidthActive_1x
             : width == IBIS_PortInfo_LinkWidthActive_2x ? IBIS_PDDR_WidthActive_2x
                                                         : IBIS_PDDR_WidthActive_4x);
    ibis_put(bytes, IBIS_PDDR_SpeedActive,
             extended != 0 ? extended << FDR_BIT
                           : model_field(port, IBIS_PortInfo_LinkSpeedActive));
    if (extended >= IBIS_PortInfo_LinkSpeedExtActive_HDR)
        ibis_put(bytes, IBIS_PDDR_FECActive, IBIS_PDDR_FECActive_RS544_PLR);
}

static void tell_module(const struct model_port *port, uint8_t *bytes)
{
    if (!is_empty(port))
        own_module(port, bytes);
    if (is_empty(port) || ibis_get(bytes, IBIS_PDDR_CableType) == IBIS_PDDR_CableType_Unplugged) {
        memset(bytes, 0, MODEL_PAGE_SIZE);
        ibis_put(bytes, IBIS_PDDR_CableType, IBIS_PDDR_CableType_Unplugged);
    } else if (ibis_get(bytes, IBIS_PDDR_CableType) == IBIS_PDDR_CableType_Copper) {
        const uint32_t sensors = ibis_byte_of(IBIS_PDDR_Temperature);
        memset(bytes + sensors, 0, ibis_byte_of(IBIS_PDDR_DateCode) - sensors);
    } else if (trouble_code(port) == NO_SIGNAL) {
        for (uint32_t lane = 0; lane < IBIS_PDDR_RxPower_COUNT; lane++)
            ibis_put(bytes, ibis_entry(IBIS_PDDR_RxPower, lane), 0);
    }
}

static void tell_link_down(const struct model_port *port, uint8_t *bytes)
{
    const uint16_t code = trouble_code(port);
    const uint8_t *recorded = kept(port, IBIS_PDDR_ID, IBIS_PDDR_Page_LinkDown);
    if (port->peer == NULL && recorded != NULL)
        memcpy(bytes, recorded, MODEL_PAGE_SIZE);
    if (port->up || port->peer == NULL)
        return;
    const bool remote = code == NO_SIGNAL || code == REMOTE_FAULT;
    const uint16_t cause = remote ? trouble_code(port->peer) : code;
    ibis_put(bytes, IBIS_PDDR_Blame, remote ? IBIS_PDDR_Blame_Remote : IBIS_PDDR_Blame_Local);
    for (const struct trouble *row = troubles; row->name != NULL; row++)
        if (row->code == cause)
            ibis_put(bytes, remote ? IBIS_PDDR_RemoteReason : IBIS_PDDR_LocalReason, row->reason);
}

bool ibis_model_diagnose(const struct model_port *port, uint32_t page,
                         uint8_t bytes[MODEL_PAGE_SIZE])
{
    memset(bytes, 0, MODEL_PAGE_SIZE);
    if (page == IBIS_PDDR_Page_Operation)
        tell_operation(port, bytes);
    else if (page == IBIS_PDDR_Page_Module)
        tell_module(port, bytes);
    else if (page == IBIS_PDDR_Page_LinkDown)
        tell_link_down(port, bytes);
    else if (page != IBIS_PDDR_Page_Trouble)
        return false;
    else if (staged_trouble(port) != NULL)
        memcpy(bytes, staged_trouble(port), MODEL_PAGE_SIZE);
    else
        put_trouble(bytes, trouble_code(port));
    return true;
}

static const struct rate {
    ibis_field_id magnitude, coefficient;
} rates[] = {
    {IBIS_PPCNT_RawMagnitude, IBIS_PPCNT_RawCoefficient},
    {IBIS_PPCNT_EffectiveMagnitude, IBIS_PPCNT_EffectiveCoefficient},
    {IBIS_PPCNT_SymbolMagnitude, IBIS_PPCNT_SymbolCoefficient},
};
enum { RAW, EFFECTIVE, SYMBOL, RATES };

static void put_rate(uint8_t *bytes, size_t which, double rate)
{
    unsigned magnitude = 0;
    for (; rate > 0 && round(rate * 10) < 10; magnitude++)
        rate *= 10;
    const bool none = rate == 0 || magnitude >= NO_ERRORS_MAGNITUDE;
    ibis_put(bytes, rates[which].magnitude, none ? NO_ERRORS_MAGNITUDE : magnitude);
    ibis_put(bytes, rates[which].coefficient, none ? NO_ERRORS_COEFFICIENT : (uint64_t)round(rate));
}

static uint64_t errors_in(const uint8_t *bytes, size_t which, double bits)
{
    return (uint64_t)fmin(1e19, bits * (double)ibis_get(bytes, rates[which].coefficient) /
                                    pow(10, (double)ibis_get(bytes, rates[which].magnitude)));
}

/* The counts are those of an hour at these rates. */
static void put_counts(uint8_t *bytes)
{
    const double milliseconds = 3.6e6, bits = milliseconds * 4e8;
    ibis_put(bytes, IBIS_PPCNT_Milliseconds, (uint64_t)milliseconds);
    ibis_put(bytes, IBIS_PPCNT_ReceivedBits, (uint64_t)bits);
    ibis_put(bytes, IBIS_PPCNT_CorrectedBits, errors_in(bytes, RAW, bits));
    ibis_put(bytes, IBIS_PPCNT_EffectiveErrors, errors_in(bytes, EFFECTIVE, bits));
    ibis_put(bytes, IBIS_PPCNT_UncorrectedSymbols, errors_in(bytes, SYMBOL, bits));
    for (uint32_t lane = 0; lane < LANES; lane++)
        ibis_put(bytes, ibis_entry(IBIS_PPCNT_RawErrors, lane),
                 errors_in(bytes, RAW, bits / LANES));
}

/* From HDR on, a sound link has raw errors, and corrects them all. */
static void own_statistics(const struct model_port *port, uint8_t *bytes)
{
    const uint8_t *staged = kept(port, IBIS_PPCNT_ID, IBIS_PPCNT_Group_Statistics);
    if (staged != NULL) {
        memcpy(bytes, staged, MODEL_PAGE_SIZE);
        return;
    }
    memset(bytes, 0, MODEL_PAGE_SIZE);
    for (size_t which = 0; which < RATES; which++)
        put_rate(bytes, which, 0);
    if (port->up &&
        model_field(port, IBIS_PortInfo_LinkSpeedExtActive) >= IBIS_PortInfo_LinkSpeedExtActive_HDR)
        put_rate(bytes, RAW, (double)(1 + (cable_number(port) + port->number) % 9) * 1e-9);
    if (port->up)
        put_counts(bytes);
}

bool ibis_model_count_errors(struct model_port *port, uint32_t group, bool clear,
                             uint8_t bytes[MODEL_PAGE_SIZE])
{
    uint8_t statistics[MODEL_PAGE_SIZE];
    own_statistics(port, statistics);
    if (group == IBIS_PPCNT_Group_Statistics) {
        memcpy(bytes, statistics, MODEL_PAGE_SIZE);
    } else if (group == IBIS_PPCNT_Group_Physical) {
        const uint8_t *counters = ibis_model_counters(port, IBIS_PortCounters_ID);
        memset(bytes, 0, MODEL_PAGE_SIZE);
        ibis_put(bytes, IBIS_PPCNT_Milliseconds, ibis_get(statistics, IBIS_PPCNT_Milliseconds));
        ibis_put(bytes, IBIS_PPCNT_SymbolErrors,
                 ibis_get(statistics, IBIS_PPCNT_UncorrectedSymbols));
        if (counters != NULL)
            ibis_put(bytes, IBIS_PPCNT_LinkDowns,
                     ibis_get(counters, IBIS_PortCounters_LinkDownedCounter));
    } else {
        return false;
    }
    memset(statistics, 0, sizeof statistics);
    for (size_t which = 0; clear && which < RATES; which++)
        put_rate(statistics, which, 0);
    return !clear || keep(port, IBIS_PPCNT_ID, IBIS_PPCNT_Group_Statistics, statistics);
}

static bool check_cages(const struct model_command *command)
{
    return !command->one_port || ibis_model_has_cage(command->first) ||
           ibis_refuse(command->error, "port %d of %.64s takes no cable", command->first->number,
                       command->node->name);
}

bool ibis_model_stage_ber(const struct model_command *command)
{
    static const struct ibis_option options[] = {
        {"-raw", true}, {"-effective", true}, {"-symbol", true}, {NULL, false}};
    const char *given[RATES] = {NULL};
    double values[RATES] = {0};
    if (!check_cages(command) || !ibis_read_options(command->words, options, given, command->error))
        return false;
    for (size_t i = 0; i < RATES; i++)
        if (given[i] != NULL &&
            !ibis_model_read_real(given[i], options[i].name, 1, &values[i], command->error))
            return false;
    for (struct model_port *port = command->first; port <= command->last; port++) {
        uint8_t bytes[MODEL_PAGE_SIZE];
        own_statistics(port, bytes);
        for (size_t i = 0; i < RATES; i++)
            if (given[i] != NULL)
                put_rate(bytes, i, values[i]);
        put_counts(bytes);
        if (!keep(port, IBIS_PPCNT_ID, IBIS_PPCNT_Group_Statistics, bytes))
            return ibis_fail_memory(command->error);
    }
    return true;
}

static bool stage_trouble(struct model_port *port, uint16_t code)
{
    uint8_t bytes[MODEL_PAGE_SIZE] = {0};
    put_trouble(bytes, code);
    return keep(port, IBIS_PDDR_ID, IBIS_PDDR_Page_Trouble, bytes);
}

bool ibis_model_stage_down(const struct model_command *command)
{
    struct model_port *port = command->first;
    int row = 0;
    if (!check_cages(command) ||
        !ibis_read_word(command->words[0], "reason", troubles, sizeof *troubles, &row,
                        command->error) ||
        (port->peer != NULL && !port->pulled && !ibis_model_unlink(command)))
        return false;
    return (stage_trouble(port, troubles[row].code) &&
            (port->peer == NULL || port->peer == port || stage_trouble(port->peer, NO_SIGNAL))) ||
           ibis_fail_memory(command->error);
}

enum { TYPE, STANDARD, VENDOR, PART, SERIAL, LENGTH, TEMPERATURE, RX, TX, LANE, MODULE_OPTIONS };

static const struct ibis_option module_options[] = {
    {"-type", true},   {"-standard", true}, {"-vendor", true},      {"-part", true},
    {"-serial", true}, {"-length", true},   {"-temperature", true}, {"-rx", true},
    {"-tx", true},     {"-lane", true},     {NULL, false},
};

static bool read_signed(const char *const given[], size_t option, double least, double most,
                        double *value, struct ibis_error *error)
{
    char *end = NULL;
    *value = strtod(given[option], &end);
    return (end != given[option] && *end == '\0' && *value >= least && *value <= most) ||
           ibis_refuse(error, "%s must be a number from %g to %g, not \"%.40s\"",
                       module_options[option].name, least, most, given[option]);
}

static bool change_sensors(uint8_t *bytes, const char *const given[], struct ibis_error *error)
{
    double value = 0;
    uint32_t lane = 0;
    if (!ibis_read_u32(given[LANE], "-lane", 1, IBIS_PDDR_RxPower_COUNT, &lane, error) ||
        (given[TEMPERATURE] != NULL && !read_signed(given, TEMPERATURE, -127, 127, &value, error)))
        return false;
    if (given[TEMPERATURE] != NULL)
        ibis_put(bytes, IBIS_PDDR_Temperature, (uint16_t)(int16_t)round(value * PER_DEGREE));
    for (size_t option = RX; option <= TX; option++) {
        if (given[option] != NULL && !read_signed(given, option, -40, 8, &value, error))
            return false;
        for (uint32_t i = 1; given[option] != NULL && i <= IBIS_PDDR_RxPower_COUNT; i++)
            if (lane == 0 ? i <= LANES : i == lane)
                ibis_put(bytes,
                         ibis_entry(option == RX ? IBIS_PDDR_RxPower : IBIS_PDDR_TxPower, i - 1),
                         (uint64_t)round(MICROWATTS * pow(10, value / 10)));
    }
    return true;
}

static bool change_module(uint8_t *bytes, const char *const given[], struct ibis_error *error)
{
    /* In the order of CableType, after its 0. */
    static const char *const types[] = {"active", "optical", "copper", "none", NULL};
    static const char *const standards[] = {"sff8636", "cmis", NULL};
    static const ibis_field_id texts[] = {IBIS_PDDR_VendorName, IBIS_PDDR_PartNumber,
                                          IBIS_PDDR_SerialNumber};
    int type = (int)ibis_get(bytes, IBIS_PDDR_CableType) - 1, cmis = is_cmis(bytes);
    uint32_t metres = (uint32_t)ibis_get(bytes, IBIS_PDDR_Length) % CMIS_WHOLE_METRES;
    if ((given[TYPE] != NULL &&
         !ibis_read_word(given[TYPE], "type", types, sizeof *types, &type, error)) ||
        (given[STANDARD] != NULL && !ibis_read_word(given[STANDARD], "standard", standards,
                                                    sizeof *standards, &cmis, error)) ||
        !ibis_read_u32(given[LENGTH], "-length", 0, CMIS_WHOLE_METRES - 1, &metres, error))
        return false;
    ibis_put(bytes, IBIS_PDDR_CableType, (uint64_t)type + 1);
    if (given[STANDARD] != NULL)
        ibis_put(bytes, IBIS_PDDR_Identifier,
                 cmis ? IBIS_PDDR_Identifier_OSFP : IBIS_PDDR_Identifier_QSFP28);
    if (given[STANDARD] != NULL || given[LENGTH] != NULL)
        put_metres(bytes, metres);
    for (size_t option = VENDOR; option <= SERIAL; option++) {
        if (given[option] != NULL && strlen(given[option]) > 16)
            return ibis_refuse(error, "%s has at most 16 bytes", module_options[option].name);
        if (given[option] != NULL)
            put_text(bytes, texts[option - VENDOR], 16, given[option]);
    }
    return change_sensors(bytes, given, error);
}

bool ibis_model_stage_module(const struct model_command *command)
{
    const char *given[MODULE_OPTIONS] = {NULL};
    if (!check_cages(command) ||
        !ibis_read_options(command->words, module_options, given, command->error))
        return false;
    for (struct model_port *port = command->first; port <= command->last; port++) {
        uint8_t bytes[MODEL_PAGE_SIZE];
        own_module(port, bytes);
        if (!change_module(bytes, given, command->error))
            return false;
        if ((command->one_port || port->peer != NULL) &&
            !keep(port, IBIS_PDDR_ID, IBIS_PDDR_Page_Module, bytes))
            return ibis_fail_memory(command->error);
    }
    return true;
}
