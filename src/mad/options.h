/* The options that every request takes, beside its attribute's own modifiers. */
#ifndef IBIS_MAD_OPTIONS_H
#define IBIS_MAD_OPTIONS_H

#include "mad/address.h"
#include "mad/words.h"

enum ibis_request_option {
    IBIS_OPTION_LID,
    IBIS_OPTION_DR,
    IBIS_OPTION_QP,
    IBIS_OPTION_QKEY,
    IBIS_OPTION_PKEY,
    IBIS_OPTION_SL,
    IBIS_OPTION_PATH_BITS,
    IBIS_OPTION_GID,
    IBIS_OPTION_GID_INDEX,
    IBIS_OPTION_HOP_LIMIT,
    IBIS_OPTION_TRAFFIC_CLASS,
    IBIS_OPTION_FLOW_LABEL,
    IBIS_OPTION_GUID,
    IBIS_OPTION_NAME,
    IBIS_OPTION_MODIFIER,
    IBIS_OPTION_CLASS,
    IBIS_OPTION_VERSION,
    IBIS_OPTION_OUI,
    IBIS_OPTION_KEY,
    IBIS_OPTION_M_KEY,
    IBIS_OPTION_TIMEOUT,
    IBIS_OPTION_RETRIES,
    IBIS_OPTION_COMPONENTS,
    IBIS_OPTION_HEADER,
    IBIS_OPTION_COMMAND,
    IBIS_OPTION_FIELDS,
    IBIS_OPTION_NUMERIC,
    IBIS_OPTION_RAW,
    IBIS_OPTION_METHOD,
    IBIS_OPTION_ATTRIBUTE,
    IBIS_OPTION_DATA,
    IBIS_OPTION_MAD,
    IBIS_OPTION_OFFSET,
    IBIS_OPTION_NO_REPLY,
    IBIS_REQUEST_OPTIONS,
    IBIS_ADDRESS_OPTIONS = IBIS_OPTION_GUID, /* the parts of an address come first */
    IBIS_FIRST_TYPED_OPTION = IBIS_OPTION_FIELDS,
    IBIS_FIRST_SEND_OPTION = IBIS_OPTION_METHOD,
};

extern const struct ibis_option ibis_request_options[];

/* Parts that are NULL keep their defaults. A MAD may come from any LID, but goes to a unicast one.
 */
bool ibis_read_address(const char *const parts[], bool any_lid, struct ibis_address *address,
                       struct ibis_error *error);
bool ibis_read_gid(const char *text, const char *what, uint8_t gid[IBIS_GID_SIZE],
                   struct ibis_error *error);

#endif
