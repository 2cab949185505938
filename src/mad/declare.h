/* Reading a declaration into a layout. Private to declare.c and declare_fields.c. */
#ifndef IBIS_MAD_DECLARE_H
#define IBIS_MAD_DECLARE_H

#include "mad/layout.h"

struct ibis_declaration {
    const struct ibis_registry *registry;
    struct ibis_layout *layout;
    struct ibis_arena scratch;
    uint32_t name_count; /* the registry's, with this layout's names so far */
    struct ibis_error *error;
};

bool ibis_declare_name(struct ibis_declaration *declaration, const char *word,
                       struct ibis_name *name);
/* One of the integer fields declared so far, or NULL. */
const struct ibis_field *ibis_declare_reference(const struct ibis_declaration *declaration,
                                                const char *name);
bool ibis_declare_fields(struct ibis_declaration *declaration, const char *list);

#endif
