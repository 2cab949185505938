/*
 * generate tables|constants FILE...: reads the built-in declarations as `ibis attribute define`
 * would, and prints them as C tables, or as the constants of <ibis/fields.h>.
 */
#include "mad/codec.h"

#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 1024 };

struct generator {
    struct ibis_registry registry;
    struct ibis_arena memory;
    struct ibis_error error;
    const char *file;
    const struct ibis_layout *layouts[MOST];
    struct ibis_words values[MOST], capabilities[MOST];
    size_t layout_count, value_count, capability_count;
};

static void check(const struct generator *generator, bool succeeded)
{
    if (!succeeded)
        errx(EXIT_FAILURE, "%s: %s", generator->file, generator->error.message);
}

static struct ibis_words split(struct generator *generator, const char *text)
{
    struct ibis_words words;
    check(generator, ibis_split(&generator->memory, text, text, &words, &generator->error));
    return words;
}

static void take_statement(struct generator *generator, const char *text)
{
    static const char define[] = "ibis attribute define ";
    const struct ibis_words words = split(generator, text);
    if (words.count > 4 && strncmp(text, define, sizeof define - 1) == 0) {
        const struct ibis_layout *layout =
            ibis_layout_define(&generator->registry, words.items[3],
                               text + sizeof define + strlen(words.items[3]), &generator->error);
        check(generator, layout != NULL);
        generator->layouts[generator->layout_count++] = layout;
    } else if (words.count == 3 && strcmp(words.items[0], "values") == 0) {
        generator->values[generator->value_count++] = words;
    } else if (words.count == 5 && strcmp(words.items[0], "capabilities") == 0) {
        generator->capabilities[generator->capability_count++] = words;
    } else if (words.count > 0) {
        errx(EXIT_FAILURE, "%s: unknown statement: %.60s", generator->file, text);
    }
}

/* Copies the values that the $name at `text` stands for, and returns its last character. */
static const char *expand(const struct generator *generator, const char *text, FILE *out)
{
    for (size_t i = 0; i < generator->value_count; i++) {
        const char *name = generator->values[i].items[1];
        if (strncmp(text + 1, name, strlen(name)) == 0) {
            fputs(generator->values[i].items[2], out);
            return text + strlen(name);
        }
    }
    errx(EXIT_FAILURE, "%s: unknown values: %.20s", generator->file, text);
}

/* A statement ends with its line, unless a brace is open or a backslash continues it. */
static const char *read_statement(struct generator *generator, const char *text)
{
    char *statement = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&statement, &size);
    if (out == NULL)
        err(EXIT_FAILURE, "open_memstream");
    text += *text == '#' ? strcspn(text, "\n") : 0;
    for (int depth = 0; *text != '\0' && (*text != '\n' || depth > 0); text++) {
        depth += (*text == '{') - (*text == '}');
        if (*text == '$')
            text = expand(generator, text, out);
        else
            fputc(strncmp(text, "\\\n", 2) == 0 ? *++text : *text, out);
    }
    fclose(out);
    take_statement(generator, statement);
    free(statement);
    return text + (*text != '\0');
}

static void read_file(struct generator *generator, const char *path)
{
    char *text = NULL;
    size_t room = 0;
    FILE *in = fopen(generator->file = path, "r");
    if (in == NULL || getdelim(&text, &room, '\0', in) < 0)
        err(EXIT_FAILURE, "%s", path);
    for (const char *next = text; *next != '\0';)
        next = read_statement(generator, next);
    fclose(in);
    free(text);
}

static void print_sibling(const char *member, const struct ibis_sibling *sibling)
{
    if (sibling->name != NULL)
        printf(" .%s = {\"%s\", %" PRId32 ", %" PRIu32 "},", member, sibling->name,
               sibling->distance, sibling->width);
}

#define NUMBER(object, member) printf(" ." #member " = %" PRIu64 "U,", (uint64_t)(object)->member)
#define NAME(object)                                                                               \
    printf("{.name = {\"%s\", %" PRIu32 "},", (object)->name.text, (object)->name.serial)

static void print_conditions(const struct ibis_field *field)
{
    printf(" .conditions = (const struct ibis_condition[]){");
    for (size_t i = 0; i < field->condition_count; i++) {
        printf("{.values = (const uint64_t[]){");
        for (size_t k = 0; k < field->conditions[i].value_count; k++)
            printf("%" PRIu64 "U,", field->conditions[i].values[k]);
        printf("},");
        NUMBER(&field->conditions[i], value_count);
        print_sibling("field", &field->conditions[i].field);
        printf("},");
    }
    printf("},");
}

static void print_field(const struct ibis_field *field)
{
    NAME(field);
    NUMBER(field, type), NUMBER(field, offset), NUMBER(field, width), NUMBER(field, count);
    NUMBER(field, stride), NUMBER(field, constant_count), NUMBER(field, condition_count);
    NUMBER(field, selector_bit), NUMBER(field, component), NUMBER(field, component_span);
    NUMBER(field, valid.min), NUMBER(field, valid.max), NUMBER(field, valid.stand_in);
    NUMBER(field, flags), NUMBER(field, component_each), NUMBER(field, overlay);
    NUMBER(field, no_change), NUMBER(field, read_only);
    print_sibling("hidden_by", &field->hidden_by);
    print_sibling("selector", &field->selector);
    if (field->layout != NULL)
        printf(" .layout = &ibis_%s,", field->layout->name.text);
    for (size_t i = 0; i < field->constant_count; i++) {
        fputs(i == 0 ? " .constants = (const struct ibis_constant[]){" : "", stdout);
        NAME(&field->constants[i]), NUMBER(&field->constants[i], value);
        fputs(i + 1 == field->constant_count ? "}}," : "},", stdout);
    }
    if (field->condition_count > 0)
        print_conditions(field);
    printf("},\n");
}

static void print_modifier(const struct ibis_layout *layout, const struct ibis_modifier *modifier)
{
    NAME(modifier);
    NUMBER(modifier, shift), NUMBER(modifier, width), NUMBER(modifier, min), NUMBER(modifier, max);
    NUMBER(modifier, preset), NUMBER(modifier, required), NUMBER(modifier, held_width);
    if (modifier->field != NULL)
        printf(" .field = &%s_fields[%td],", layout->name.text, modifier->field - layout->fields);
    if (modifier->set_if != NULL)
        printf(" .set_if = &%s_fields[%td],", layout->name.text, modifier->set_if - layout->fields);
    printf("},\n");
}

static void print_layout(const struct ibis_layout *layout)
{
    const char *name = layout->name.text;
    printf("\nstatic const struct ibis_field %s_fields[] = {\n", name);
    for (size_t i = 0; i < layout->field_count; i++)
        print_field(&layout->fields[i]);
    printf("{.count = 0}};\nstatic const struct ibis_layout ibis_%s = ", name);
    NAME(layout);
    printf(" .summary = \"%s\", .fields = %s_fields, .built_in = true,\n", layout->summary, name);
    NUMBER(layout, class_count), NUMBER(layout, id), NUMBER(layout, version), NUMBER(layout, oui);
    NUMBER(layout, data_offset), NUMBER(layout, size), NUMBER(layout, component_count);
    NUMBER(layout, depth), NUMBER(layout, value_count), NUMBER(layout, no_read);
    NUMBER(layout, acts), NUMBER(layout, bytewise), NUMBER(layout, field_count);
    NUMBER(layout, modifier_count), NUMBER(layout, is_register);
    for (size_t i = 0; i < layout->class_count; i++)
        printf(" .classes[%zu] = %" PRIu8 ",", i, layout->classes[i]);
    for (size_t method = 0; method < IBIS_METHOD_RESPONSE; method++)
        if (layout->methods[method])
            printf(" .methods[%zu] = true,", method);
    if (layout->older != NULL)
        printf(" .older = &ibis_%s,", layout->older->name.text);
    printf("\n.modifiers = (const struct ibis_modifier[]){\n");
    for (size_t i = 0; i < layout->modifier_count; i++)
        print_modifier(layout, &layout->modifiers[i]);
    printf("{.shift = 0}}};\n");
}

static void print_constant(const char *layout, const char *field, const char *value,
                           uint64_t number)
{
    printf("    IBIS_%s_%s%s", layout, field, *value != '\0' ? "_" : "");
    for (; *value != '\0'; value++)
        putchar(isalnum((unsigned char)*value) ? *value : '_');
    printf(" = 0x%" PRIx64 ",\n", number);
}

/* Of the variants of a field, the first has the constant. */
static void print_constants(const struct ibis_layout *layout)
{
    const char *name = layout->name.text;
    printf("\n/* %s */\nenum {\n", layout->summary);
    if (layout->class_count > 0 || layout->is_register)
        print_constant(name, "ID", "", layout->id);
    print_constant(name, "SIZE", "", layout->size);
    for (const struct ibis_field *field = layout->fields;
         field < layout->fields + layout->field_count; field++) {
        const char *own = field->name.text;
        if (ibis_layout_field(layout, own, strlen(own), NULL, 0) != field)
            continue;
        print_constant(name, own, "", ibis_field_id_of(field->offset, field->width, field->stride));
        if (field->count > 0)
            print_constant(name, own, "COUNT", field->count);
        for (size_t i = 0; i < field->constant_count; i++)
            print_constant(name, own, field->constants[i].name.text, field->constants[i].value);
    }
    printf("};\n");
}

/* A row is: capabilities OWNER LAYOUT FIELD {NAME BIT ...}. */
static void print_capabilities(struct generator *generator, const char *const row[], bool as_table)
{
    const struct ibis_layout *layout =
        ibis_registry_named(&generator->registry, row[2], &generator->error);
    int32_t entry = 0;
    check(generator, layout != NULL);
    const struct ibis_field *mask =
        ibis_read_field_name(layout, row[3], NULL, 0, &entry, &generator->error);
    check(generator, mask != NULL);
    for (const char *const *pair = split(generator, row[4]).items; *pair != NULL; pair += 2) {
        uint32_t bit = 0;
        check(generator,
              ibis_read_u32(pair[1], pair[0], 0, mask->width - 1, &bit, &generator->error));
        if (as_table)
            printf("{\"%s\", \"%s\", \"%s\", %" PRIu32 "},\n", row[1], row[3], pair[0], bit);
        else
            print_constant(row[1], pair[0], "",
                           ibis_field_id_of(mask->offset + mask->width - 1 - bit, 1, 1));
    }
}

/* Ends the table of capabilities, too. */
static void print_registry(struct generator *generator)
{
    printf("{.bit = 0}};\n\nstatic const struct ibis_layout *const by_name[] = {\n");
    qsort(generator->layouts, generator->layout_count, sizeof(const struct ibis_layout *),
          ibis_layout_order);
    for (size_t i = 0; i < generator->layout_count; i++)
        printf("&ibis_%s,\n", generator->layouts[i]->name.text);
    printf("};\n\nconst struct ibis_registry ibis_built_in = {&ibis_%s, NULL, %" PRIu32
           ", by_name, %zu};\n",
           generator->registry.newest->name.text, generator->registry.name_count,
           generator->layout_count);
}

int main(int argc, char **argv)
{
    static struct generator generator;
    const bool tables = argc > 1 && strcmp(argv[1], "tables") == 0;
    for (int i = 2; i < argc; i++)
        read_file(&generator, argv[i]);
    if (generator.layout_count == 0)
        errx(EXIT_FAILURE, "usage: generate tables|constants FILE...");

    printf("/* The build makes this file from src/attributes/. */\n");
    printf(tables
               ? "#include \"mad/layout.h\"\n"
               : "/* Each IBIS_Attribute_Field is an ibis_field_id, for ibis_get and ibis_put. */\n"
                 "#ifndef IBIS_FIELDS_H\n#define IBIS_FIELDS_H\n");
    for (size_t i = 0; i < generator.layout_count; i++)
        (tables ? print_layout : print_constants)(generator.layouts[i]);
    printf(tables ? "\nconst struct ibis_capability ibis_capabilities[] = {\n"
                  : "\n/* Capability bits, as fields of their attribute */\nenum {\n");
    for (size_t i = 0; i < generator.capability_count; i++)
        print_capabilities(&generator, generator.capabilities[i].items, tables);
    if (tables)
        print_registry(&generator);
    else
        printf("};\n\n#endif\n");
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
