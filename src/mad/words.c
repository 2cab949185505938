#include "mad/words.h"

#include "mad/mad.h"
#include "mad/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIST_SIZE = 4 << 20 };

struct ibis_block {
    struct ibis_block *next;
    max_align_t bytes[];
};

void *ibis_arena_allocate(struct ibis_arena *arena, size_t count, size_t size,
                          struct ibis_error *error)
{
    struct ibis_block *block = calloc(1, sizeof *block + count * size);
    if (block == NULL) {
        ibis_fail_memory(error);
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

const char *ibis_arena_copy(struct ibis_arena *arena, const char *text, struct ibis_error *error)
{
    const size_t size = strlen(text) + 1;
    char *copy = ibis_arena_allocate(arena, size, 1, error);
    return copy != NULL ? memcpy(copy, text, size) : NULL;
}

void ibis_arena_clear(struct ibis_arena *arena)
{
    while (arena->blocks != NULL) {
        struct ibis_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* These copy one word to `*out`, and return what follows it, or NULL if it is not closed. */
static const char *take_braced(const char *text, char **out)
{
    for (size_t depth = 1; *++text != '\0'; *(*out)++ = *text) {
        if (*text == '\\' && text[1] != '\0')
            *(*out)++ = *text++;
        else if (*text == '{')
            depth++;
        else if (*text == '}' && --depth == 0)
            return text + 1;
    }
    return NULL;
}

/* As in Tcl's own strings, a zero takes two bytes, so that it does not end the word. */
static void put_character(char **out, uint32_t code)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (code == 0 || code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
    *(*out)++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        *(*out)++ = (char)(0x80 | (code >> 6 * more & 0x3f));
}

/* Takes what follows a backslash, such as n, xe9, u00e9 or 351. No character is longer than that.
 */
static const char *take_escape(const char *text, char **out)
{
    static const char letters[] = "abfnrtv\n", meanings[] = "\a\b\f\n\r\t\v ";
    static const char digits[] = "0123456789abcdef";
    const bool hex = strchr("xuU", *text) != NULL;
    const size_t base = hex ? 16 : 8, most = *text == 'U' ? 8 : *text == 'u' ? 4 : hex ? 2 : 3;
    const char *first = text + hex, *next = first;
    uint32_t code = 0;
    for (; (size_t)(next - first) < most; next++) {
        const char *digit = memchr(digits, tolower((unsigned char)*next), base);
        if (digit == NULL || code * base > (hex ? 0x10ffff : 0xff))
            break;
        code = (uint32_t)(code * base + (size_t)(digit - digits));
    }
    if (next > first) {
        put_character(out, code);
        return next;
    }
    const char *letter = strchr(letters, *text);
    *(*out)++ = *(letter != NULL ? &meanings[letter - letters] : text);
    return text + 1 + (*text == '\n' ? strspn(text + 1, " \t") : 0);
}

static const char *take_plain(const char *text, char **out)
{
    const bool quoted = *text == '"';
    for (text += quoted; *text != '\0' && (quoted ? *text != '"' : !is_space(*text));) {
        if (*text == '\\' && text[1] != '\0')
            text = take_escape(text + 1, out);
        else
            *(*out)++ = *text++;
    }
    return !quoted ? text : *text == '"' ? text + 1 : NULL;
}

bool ibis_split(struct ibis_arena *arena, const char *text, const char *what,
                struct ibis_words *words, struct ibis_error *error)
{
    size_t length = 0, most = 2;
    for (; text[length] != '\0' && length <= MAX_LIST_SIZE; length++)
        most += is_space(text[length]) && !is_space(text[length + 1]);
    if (length > MAX_LIST_SIZE)
        return ibis_refuse(error, "%s may have at most %d bytes", what, MAX_LIST_SIZE);
    *words = (struct ibis_words){
        ibis_arena_allocate(arena, most * sizeof(const char *) + length + 1, 1, error), 0};
    if (words->items == NULL)
        return false;
    for (char *out = (char *)(words->items + most);; *out++ = '\0') {
        while (is_space(*text))
            text++;
        if (*text == '\0')
            return true;
        words->items[words->count++] = out;
        text = (*text == '{' ? take_braced : take_plain)(text, &out);
        if (text == NULL || (*text != '\0' && !is_space(*text)))
            return ibis_refuse(error, "%s must be a list: check its braces and quotes", what);
    }
}

bool ibis_split_pairs(struct ibis_arena *arena, const char *text, const char *what,
                      struct ibis_words *words, struct ibis_error *error)
{
    return ibis_split(arena, text, what, words, error) &&
           (words->count % 2 == 0 ||
            ibis_refuse(error, "%s must be names and values in pairs", what));
}

size_t ibis_count_words(const char *const words[])
{
    size_t count = 0;
    while (words != NULL && words[count] != NULL)
        count++;
    return count;
}

bool ibis_scan_number(const char *text, uint64_t *value)
{
    while (is_space(*text))
        text++;
    const int prefix = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    const char *digits = base == 10 ? text : text + 2;
    if (!isxdigit((unsigned char)*digits))
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoull(base == 16 ? text : digits, &end, base);
    if (end <= digits || errno != 0)
        return false;
    while (is_space(*end))
        end++;
    return *end == '\0';
}

bool ibis_read_number(const char *text, const char *what, uint64_t min, uint64_t max,
                      uint64_t *value, struct ibis_error *error)
{
    if (text == NULL || (ibis_scan_number(text, value) && *value >= min && *value <= max))
        return true;
    if (max == UINT64_MAX && strcasestr(what, "key") != NULL) /* a mistyped key is still secret */
        return ibis_refuse(error, "%s must be an integer of up to 64 bits", what);
    return ibis_refuse(error,
                       "%s must be an integer from %" PRIu64 " to %" PRIu64 ", not \"%.60s\"", what,
                       min, max, text);
}

bool ibis_read_u32(const char *text, const char *what, uint32_t min, uint32_t max, uint32_t *value,
                   struct ibis_error *error)
{
    uint64_t number = *value;
    const bool read = ibis_read_number(text, what, min, max, &number, error);
    *value = (uint32_t)number;
    return read;
}

bool ibis_read_hex(const char *text, const char *what, uint8_t *bytes, size_t room, size_t *size,
                   struct ibis_error *error)
{
    text += strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
    for (*size = 0; *(text += strspn(text, " \t\r\n:")) != '\0'; text += 2) {
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]) || *size == room)
            return ibis_refuse(error, "%s must be up to %zu pairs of hexadecimal digits", what,
                               room);
        bytes[(*size)++] = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    return true;
}

static const char *name_in(const void *table, size_t row_size, int index)
{
    /* A cast in place of the copy makes clang-tidy 14 crash. */
    const char *name = NULL;
    memcpy(&name, (const char *)table + row_size * (size_t)index, sizeof name);
    return name;
}

int ibis_find_word(const char *text, const void *table, size_t row_size)
{
    /* Options all start with a dash, so the second letter is the quickest test. */
    const int second = text[0] != '\0' ? text[1] | 0x20 : 0;
    const char *name = NULL;
    for (int index = 0; (name = name_in(table, row_size, index)) != NULL; index++)
        if ((name[1] | 0x20) == second && strcasecmp(name, text) == 0)
            return index;
    return -1;
}

bool ibis_read_word(const char *text, const char *what, const void *table, size_t row_size,
                    int *index, struct ibis_error *error)
{
    *index = ibis_find_word(text, table, row_size);
    if (*index >= 0)
        return true;
    ibis_fail(error, IBIS_FAULT_ARGUMENT, "bad %s \"%.60s\": must be one of", what, text);
    for (int i = 0; name_in(table, row_size, i) != NULL; i++)
        ibis_fail_more(error, " %s", name_in(table, row_size, i));
    unsigned offered = 0;
    for (int i = 0; name_in(table, row_size, i) != NULL; i++)
        ibis_offer_name(error, text, name_in(table, row_size, i), &offered);
    return false;
}

bool ibis_read_options(const char *const words[], const struct ibis_option *table,
                       const char *given[], struct ibis_error *error)
{
    for (int option = 0; words != NULL && *words != NULL; words++) {
        if (!ibis_read_word(*words, "option", table, sizeof *table, &option, error))
            return false;
        if (table[option].takes_value && *++words == NULL)
            return ibis_refuse(error, "%s needs a value", table[option].name);
        given[option] = *words;
    }
    return true;
}

const char *ibis_option_value(const char *const options[], const char *name, const char *otherwise)
{
    for (; options != NULL && options[0] != NULL && options[1] != NULL; options += 2)
        if (strcasecmp(options[0], name) == 0)
            otherwise = options[1];
    return otherwise;
}

struct numbered {
    const char *name;
    uint8_t number;
};

/* The first name of a number is the one shown; the others are the specification's. */
static const struct numbered classes[] = {
    {"SMP", 0x01},    {"SA", 0x03},      {"Perf", 0x04},    {"BM", 0x05},
    {"DevMgt", 0x06}, {"CM", 0x07},      {"CC", 0x21},      {"Subn", 0x01},
    {"PM", 0x04},     {"SubnAdm", 0x03}, {"PerfMgt", 0x04}, {NULL, 0},
};

static const struct numbered methods[] = {
    {"Get", 0x01},          {"Set", 0x02},          {"Send", 0x03},       {"Trap", 0x05},
    {"Report", 0x06},       {"TrapRepress", 0x07},  {"GetTable", 0x12},   {"GetTraceTable", 0x13},
    {"GetMulti", 0x14},     {"Delete", 0x15},       {"GetResp", 0x81},    {"ReportResp", 0x86},
    {"GetTableResp", 0x92}, {"GetMultiResp", 0x94}, {"DeleteResp", 0x95}, {NULL, 0},
};

static bool read_numbered(const char *text, const char *what, const struct numbered *table,
                          uint8_t *number, struct ibis_error *error)
{
    uint64_t value = 0;
    int index = 0;
    if (ibis_scan_number(text, &value)) {
        *number = (uint8_t)value;
        return ibis_read_number(text, what, 0, UINT8_MAX, &value, error);
    }
    if (!ibis_read_word(text, what, table, sizeof *table, &index, error))
        return ibis_fail_more(error, ", or a number");
    *number = table[index].number;
    return true;
}

static const char *name_of(const struct numbered *table, uint8_t number)
{
    while (table->name != NULL && table->number != number)
        table++;
    return table->name;
}

bool ibis_read_class(const char *text, uint8_t *mgmt_class, struct ibis_error *error)
{
    return read_numbered(text, "class", classes, mgmt_class, error);
}

bool ibis_read_method(const char *text, uint8_t *method, struct ibis_error *error)
{
    return read_numbered(text, "method", methods, method, error);
}

const char *ibis_class_name(uint8_t mgmt_class)
{
    return name_of(classes, ibis_class_is_smp(mgmt_class) ? IBIS_CLASS_SMP : mgmt_class);
}

const char *ibis_method_name(uint8_t method)
{
    return name_of(methods, method);
}
