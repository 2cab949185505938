/* The words in which people and scripts give numbers, lists, options, classes and methods. */
#ifndef IBIS_MAD_WORDS_H
#define IBIS_MAD_WORDS_H

#include "mad/error.h"

/* Memory that is freed all at once. All zero is empty. */
struct ibis_arena {
    struct ibis_block *blocks;
};

/* Zeroed. */
void *ibis_arena_allocate(struct ibis_arena *arena, size_t count, size_t size,
                          struct ibis_error *error);
const char *ibis_arena_copy(struct ibis_arena *arena, const char *text, struct ibis_error *error);
void ibis_arena_clear(struct ibis_arena *arena);

struct ibis_words {
    const char **items; /* ends with NULL */
    size_t count;
};

/* Splits text as Tcl splits a list. `what` names the text in an error, here and below. */
bool ibis_split(struct ibis_arena *arena, const char *text, const char *what,
                struct ibis_words *words, struct ibis_error *error);
bool ibis_split_pairs(struct ibis_arena *arena, const char *text, const char *what,
                      struct ibis_words *words, struct ibis_error *error);
/* Of words that end with NULL, or of NULL. */
size_t ibis_count_words(const char *const words[]);

/* Decimal, or after 0x, 0b or 0o. "010" is ten. */
bool ibis_scan_number(const char *text, uint64_t *value);
/* Leaves `value` alone if the text is NULL. */
bool ibis_read_number(const char *text, const char *what, uint64_t min, uint64_t max,
                      uint64_t *value, struct ibis_error *error);
bool ibis_read_u32(const char *text, const char *what, uint32_t min, uint32_t max, uint32_t *value,
                   struct ibis_error *error);
/* Pairs of hexadecimal digits, perhaps after 0x and with spaces or colons between them. */
bool ibis_read_hex(const char *text, const char *what, uint8_t *bytes, size_t room, size_t *size,
                   struct ibis_error *error);

/* In any letter case; -1 if none. Each row of the table starts with its name, the last with NULL.
 */
int ibis_find_word(const char *text, const void *table, size_t row_size);
bool ibis_read_word(const char *text, const char *what, const void *table, size_t row_size,
                    int *index, struct ibis_error *error);

struct ibis_option {
    const char *name;
    bool takes_value;
};

/* Sets given[i] to the value of table[i], or to the word itself for a flag. */
bool ibis_read_options(const char *const words[], const struct ibis_option *table,
                       const char *given[], struct ibis_error *error);
/* Among names and values that end with NULL: the last value of this option, or `otherwise`. */
const char *ibis_option_value(const char *const options[], const char *name, const char *otherwise);

/* By name or number. */
bool ibis_read_class(const char *text, uint8_t *mgmt_class, struct ibis_error *error);
bool ibis_read_method(const char *text, uint8_t *method, struct ibis_error *error);
/* NULL for a number that has no name. */
const char *ibis_class_name(uint8_t mgmt_class);
const char *ibis_method_name(uint8_t method);

#endif
