/*
 * The member "readings" of our JSON: for each attribute, runs of readings of one port. A large
 * fabric has millions, so they are taken from the text directly, and never become JSON values.
 */
#include "fabric/store.h"
#include "formats/json.h"
#include "formats/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A run has one time, its first reading's. */
enum { RUN_US = 1000000, LONGEST_RUN = 4096 };
#define LAST_US INT64_C(253370764800000000) /* of the year 9998 */

static bool continues(const struct ibis_reading *first, const struct ibis_reading *next)
{
    return (first->data == NULL
                ? next->data == NULL && first->cause == next->cause && first->status == next->status
                : next->data != NULL && first->size == next->size &&
                      first->size <= IBIS_MAD_SIZE) &&
           llabs(next->time_us - first->time_us) < RUN_US;
}

static void put_data(const struct ibis_reading *reading, FILE *out)
{
    size_t size = reading->size;
    while (reading->size <= IBIS_MAD_SIZE && size > 0 && reading->data[size - 1] == 0)
        size--;
    putc_unlocked('"', out);
    for (size_t i = 0; i < size; i++) {
        putc_unlocked("0123456789abcdef"[reading->data[i] >> 4], out);
        putc_unlocked("0123456789abcdef"[reading->data[i] & 15], out);
    }
    putc_unlocked('"', out);
}

/* Writes the run that starts at `index`, and returns its length. */
static size_t put_run(const struct ibis_node_port *port, const char *name, size_t index,
                      const struct ibis_reading *first, FILE *out)
{
    struct ibis_reading next;
    uint32_t count = 1, step = 1;
    for (; count < LONGEST_RUN && ibis_store_at(port, name, index + count, &next) &&
           continues(first, &next) &&
           (count == 1 || next.modifier - first->modifier == (uint64_t)count * step);
         count++)
        step = count == 1 ? next.modifier - first->modifier : step;
    char id[IBIS_NODE_ID_SIZE];
    ibis_node_id(port->node, id);
    fprintf(out, "{\"node\": \"%s\", \"port\": %u", id, port->number);
    if (first->modifier != 0)
        fprintf(out, ", \"modifier\": %" PRIu32, first->modifier);
    if (step != 1)
        fprintf(out, ", \"step\": %" PRIu32, step);
    if (first->time_us != 0)
        fprintf(out, ", \"time\": %" PRId64, first->time_us);
    if (first->data == NULL) {
        fprintf(out, ", \"cause\": \"%s\", \"status\": %u, \"count\": %" PRIu32 "}",
                ibis_term_name(ibis_causes, first->cause), first->status, count);
        return count;
    }
    fprintf(out, ", \"size\": %zu, \"data\": [", first->size);
    for (uint32_t i = 0; i < count && ibis_store_at(port, name, index + i, &next); i++) {
        if (i > 0)
            putc_unlocked(',', out);
        put_data(&next, out);
    }
    fputs("]}", out);
    return count;
}

static void put_attribute(const struct ibis_fabric *fabric, const char *name, FILE *out)
{
    /* The walk's attributes, and the gaps that it met, are written with the nodes. */
    const bool walked = ibis_term_find(ibis_walked_attributes, name) != NULL;
    const char *separator = "\n  ";
    struct ibis_reading first;
    ibis_json_put_text(name, out);
    fputs(": [", out);
    for (size_t i = 0; i < fabric->node_count; i++)
        for (unsigned number = 0; number <= fabric->nodes[i]->port_count; number++) {
            const struct ibis_node_port *port = &fabric->nodes[i]->ports[number];
            for (size_t index = 0; ibis_store_at(port, name, index, &first) &&
                                   !(walked && (first.data != NULL || first.time_us == 0));
                 separator = ",\n  ") {
                fputs(separator, out);
                index += put_run(port, name, index, &first, out);
            }
        }
    fputc(']', out);
}

void ibis_write_readings(const struct ibis_fabric *fabric, FILE *out)
{
    const char *separator = "{\n";
    for (const struct ibis_term *walked = ibis_walked_attributes; walked->name != NULL; walked++) {
        fputs(separator, out);
        put_attribute(fabric, walked->name, out);
        separator = ",\n";
    }
    for (size_t i = 0; ibis_store_name(fabric, i) != NULL; i++) {
        /* An earlier reading belongs to the measurement that kept it. */
        if (strncmp(ibis_store_name(fabric, i), "Earlier:", strlen("Earlier:")) == 0)
            continue;
        fputs(separator, out);
        put_attribute(fabric, ibis_store_name(fabric, i), out);
    }
    fputc('}', out);
}

enum { PORT, MODIFIER, STEP, TIME, SIZE, STATUS, COUNT, NUMBERS };

static const struct {
    const char *key;
    uint64_t max;
} numbers[NUMBERS] = {
    {"port", UINT8_MAX},    {"modifier", UINT32_MAX},        {"step", UINT32_MAX},
    {"time", LAST_US},      {"size", IBIS_MAX_READING_SIZE}, {"status", UINT16_MAX},
    {"count", LONGEST_RUN},
};

/* The members of a run may come in any order, so its data waits here for the rest. */
struct run {
    struct ibis_reader *reader;
    struct ibis_json_stream *stream;
    uint8_t *bytes;
    size_t room;
    uint64_t weight;  /* of all runs so far */
    uint64_t largest; /* of this attribute's readings */
    size_t ends[LONGEST_RUN];

    struct {
        uint32_t line;
        struct ibis_reference place;
        uint64_t numbers[NUMBERS];
        const struct ibis_term *cause;
        size_t count, size;
    } given;
};

static bool reject(struct run *run, const char *key, const char *expected)
{
    if (run->stream->sound)
        ibis_fail_at(run->stream->error, run->given.line, "\"%s\" must be %s", key, expected);
    return run->stream->sound = false;
}

static int nibble(char c)
{
    const int letter = c | 0x20;
    return c >= '0' && c <= '9' ? c - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

static bool take_data(struct run *run)
{
    struct ibis_scanner hex;
    if (run->given.count == LONGEST_RUN)
        return reject(run, "data", "a list of at most 4096 readings");
    if (!ibis_json_plain(run->stream, 2 * (size_t)IBIS_MAX_READING_SIZE, &hex) ||
        (hex.end - hex.at) % 2 != 0)
        return reject(run, "data", "a list of strings of hexadecimal bytes");
    const size_t end = run->given.size + (size_t)(hex.end - hex.at) / 2;
    if (end > IBIS_MAX_READING_SIZE)
        return reject(run, "data", "at most 64 MiB");
    if (end >= run->room) {
        uint8_t *larger = realloc(run->bytes, 2 * end + 1);
        if (larger == NULL)
            return run->stream->sound = ibis_fail_memory(run->stream->error);
        run->bytes = larger;
        run->room = 2 * end + 1;
    }
    for (; hex.at < hex.end; hex.at += 2) {
        const int high = nibble(hex.at[0]), low = nibble(hex.at[1]);
        if (high < 0 || low < 0)
            return reject(run, "data", "a list of strings of hexadecimal bytes");
        run->bytes[run->given.size++] = (uint8_t)(high << 4 | low);
    }
    run->ends[run->given.count++] = end;
    return true;
}

static bool take_word(struct run *run, char word[IBIS_NODE_ID_SIZE])
{
    struct ibis_scanner text;
    if (!ibis_json_plain(run->stream, IBIS_NODE_ID_SIZE - 1, &text))
        return false;
    memcpy(word, text.at, (size_t)(text.end - text.at));
    word[text.end - text.at] = '\0';
    return true;
}

static bool take_member(struct run *run, const char *key)
{
    char word[IBIS_NODE_ID_SIZE];
    for (size_t i = 0; i < NUMBERS; i++)
        if (strcmp(key, numbers[i].key) == 0)
            return ibis_json_number(run->stream, numbers[i].max, &run->given.numbers[i]) ||
                   reject(run, key, "a whole number within its limits");
    if (strcmp(key, "node") == 0) {
        struct ibis_reference *place = &run->given.place;
        if (!take_word(run, word) || !ibis_scan_node_id(word, &place->guid, &place->instance))
            return reject(run, key, "a GUID such as \"0x0002c90300000001\"");
        place->instance += place->instance == 0;
        return true;
    }
    if (strcmp(key, "cause") == 0)
        return (take_word(run, word) &&
                (run->given.cause = ibis_term_find(ibis_causes, word)) != NULL) ||
               reject(run, key, "one of its known names");
    if (strcmp(key, "data") != 0)
        return ibis_json_skip(run->stream);
    if (ibis_json_peek(run->stream) != '[')
        return reject(run, key, "an array");
    for (struct ibis_json_list list = {0}; ibis_json_next(run->stream, &list);)
        take_data(run);
    return run->stream->sound;
}

static bool check_run(struct run *run, size_t count)
{
    const uint64_t *given = run->given.numbers;
    if (run->given.place.instance == 0)
        return reject(run, "node", "given");
    if ((run->given.cause == NULL) == (run->given.count == 0))
        return reject(run, "data", "given, or else \"cause\"");
    if (count == 0 || given[STEP] == 0 || given[MODIFIER] + (count - 1) * given[STEP] > UINT32_MAX)
        return reject(run, "step", "such that the modifiers rise, and stay within 32 bits");
    for (size_t i = 0; i < run->given.count; i++) {
        const size_t size = run->ends[i] - (i > 0 ? run->ends[i - 1] : 0);
        if (size > given[SIZE] || (size < given[SIZE] && given[SIZE] > IBIS_MAD_SIZE))
            return reject(run, "size", "the size of each reading");
    }
    /* Zeros and gaps take next to no room in a file, but as much as any reading in memory. */
    run->largest = given[SIZE] > run->largest ? given[SIZE] : run->largest;
    run->weight += count * (run->largest + sizeof(struct ibis_reading));
    return run->weight <= IBIS_MOST_GROWTH * run->stream->input->size ||
           run->weight <= IBIS_GROWTH_COUNTS_FROM ||
           ibis_fail_at(run->stream->error, run->given.line,
                        "its readings unfold to more than %d times the file's size",
                        IBIS_MOST_GROWTH);
}

static bool store_run(struct run *run, const char *name)
{
    const uint64_t *given = run->given.numbers;
    const size_t count = run->given.cause != NULL ? given[COUNT] : run->given.count;
    run->given.place.number = (uint8_t)given[PORT];
    struct ibis_node_port *port =
        check_run(run, count) ? ibis_reader_find(run->reader, &run->given.place, run->given.line)
                              : NULL;
    for (size_t i = 0, start = 0; port != NULL && i < count; i++) {
        uint8_t padded[IBIS_MAD_SIZE];
        struct ibis_reading reading = {.time_us = (int64_t)given[TIME],
                                       .modifier = (uint32_t)(given[MODIFIER] + i * given[STEP])};
        if (run->given.cause != NULL) {
            reading.cause = run->given.cause->code;
            reading.status = (uint16_t)given[STATUS];
        } else {
            reading.size = given[SIZE];
            reading.data = run->bytes + start;
            if (run->ends[i] - start < reading.size) {
                reading.data = memset(padded, 0, reading.size);
                if (run->bytes != NULL)
                    memcpy(padded, run->bytes + start, run->ends[i] - start);
            }
            start = run->ends[i];
        }
        if (!ibis_reader_put(run->reader, port, name, &reading, run->given.line))
            return false;
    }
    return port != NULL;
}

static void read_run(struct run *run, const char *name)
{
    const char first = ibis_json_peek(run->stream);
    memset(&run->given, 0, sizeof run->given);
    run->given.line = run->stream->input->line + 1;
    run->given.numbers[STEP] = run->given.numbers[COUNT] = 1;
    if (first != '{' && first != 0)
        reject(run, name, "an array of objects");
    for (struct ibis_json_list members = {0}; ibis_json_next(run->stream, &members);)
        take_member(run, members.key);
    if (run->stream->sound && ibis_term_find(ibis_walked_attributes, name) != NULL &&
        run->given.cause == NULL)
        reject(run, name, "given with its node");
    run->stream->sound = run->stream->sound && store_run(run, name);
}

static bool is_name(const char *key)
{
    const size_t length = strlen(key);
    for (size_t i = 0; i < length; i++)
        if (key[i] <= ' ' || key[i] > '~')
            return false;
    return length > 0 && length < IBIS_STORED_NAME_SIZE;
}

bool ibis_read_readings(struct ibis_reader *reader, struct ibis_json_stream *stream)
{
    struct run run = {.reader = reader, .stream = stream};
    const char first = ibis_json_peek(stream);
    run.given.line = stream->input->line + 1;
    if (first != '{' || reader->fabric->node_count == 0)
        reject(&run, "readings", "an object, and come after \"nodes\"");
    for (struct ibis_json_list names = {0}; ibis_json_next(stream, &names);) {
        if (!is_name(names.key) || ibis_json_peek(stream) == '{')
            reject(&run, "readings", "an array for each name of an attribute");
        run.largest = 0;
        for (struct ibis_json_list runs = {0}; ibis_json_next(stream, &runs);)
            read_run(&run, names.key);
    }
    free(run.bytes);
    return stream->sound;
}
