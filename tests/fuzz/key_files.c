/* Each entry of a key file that is accepted can be found again. */
#include "formats/key_files.h"
#include "tests/fuzz/target.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int form = IBIS_GUID_TO_KEY; form <= IBIS_NEIGHBORS; form++) {
        struct ibis_key_table table = {0};
        struct ibis_error error;
        const bool read = ibis_key_table_parse(&table, (enum ibis_key_file_form)form,
                                               (const char *)data, size, &error);
        assert(read || error.fault == IBIS_FAULT_ARGUMENT);
        for (size_t i = 0; read && i < table.count; i++) {
            const struct ibis_key_entry *entry = &table.entries[i];
            assert(ibis_key_table_find(&table, entry->from, entry->port) == entry);
        }
        ibis_key_table_clear(&table);
    }
    return 0;
}
