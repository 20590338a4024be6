/* Times the decoder, the encoder and the hash table on one core, and prints a Markdown table. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "bench.h"
#include "io/line_stream.h"

#define PASSES 7
#define MOST_NESTED 64
#define SAMPLE_BYTES ((size_t)64 << 20)

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

uint64_t bench_measure(const char *name, Pass *pass, void *context, size_t items, size_t bytes)
{
    double times[PASSES];
    uint64_t checksum = 0;
    for (int i = 0; i < PASSES; i++) {
        double start = iso_clock_steady_ms();
        checksum = pass(context);
        times[i] = iso_clock_steady_ms() - start;
    }
    qsort(times, PASSES, sizeof *times, by_size);
    double median = times[PASSES / 2];
    printf("| %s | %.1f | %s |\n", name, median * 1e6 / (double)items,
           bytes ? iso_format("%.2f", (double)bytes / median / 1e6) : "");
    return checksum;
}

static Text read_sample(const char *path)
{
    Buffer buffer = {0};
    memset(iso_buffer_reserve(&buffer, SAMPLE_BYTES + 2 * JSON_PADDING), 0, SAMPLE_BYTES + 2 * JSON_PADDING);
    buffer.length = JSON_PADDING;
    size_t length = iso_file_read_at(path, 0, SAMPLE_BYTES, &buffer);
    const char *start = buffer.bytes + JSON_PADDING, *last = memrchr(start, '\n', length);
    if (!last)
        iso_raise(ISO_ERROR_DATA, "%s has no whole line", path);
    return (Text){start, last + 1 - start};
}

typedef ISO_LIST(DecodedColumn) FieldList;

/* Makes `field` a part of the ROW called `name`, which is the latest field of the record or else a new one.
 */
static void nest(FieldList *fields, const char *name, DecodedColumn *field)
{
    size_t row = fields->count;
    while (row > 0 && fields->items[--row].role == ROLE_NESTED)
        continue;
    if (fields->count == 0 || strcmp(fields->items[row].name, name) != 0) {
        TypeChildren *children = iso_alloc_zero(sizeof *children + MOST_NESTED * sizeof(TypeChild));
        row = fields->count;
        children->depth = 1;
        ISO_APPEND(*fields,
                   (DecodedColumn){name, {TYPE_ROW, .children = children}, ROLE_FIELD, .needed = false});
    }
    TypeChildren *children = (TypeChildren *)fields->items[row].type.children;
    if (!children || children->count == MOST_NESTED)
        iso_raise(ISO_ERROR_PLAN, "\"%s\" cannot have another field", name);
    field->role = ROLE_NESTED;
    field->parent = (int)row;
    field->position = children->count;
    children->items[children->count++] = (TypeChild){field->name, field->type};
}

static void add_field(FieldList *fields, char *word)
{
    static const TypeKind kinds[] = {TYPE_BIGINT, TYPE_DOUBLE, TYPE_BOOLEAN, TYPE_STRING};
    char *type = strrchr(word, ':'), *dot = strchr(word, '.');
    for (size_t k = 0; type && k < ISO_LENGTH(kinds); k++) {
        DecodedColumn field = {dot ? dot + 1 : word, {.kind = kinds[k]}, ROLE_FIELD, .needed = true};
        if (strcmp(type + 1, iso_type_name(field.type)) != 0)
            continue;
        *type = '\0';
        if (dot) {
            *dot = '\0';
            nest(fields, word, &field);
        }
        ISO_APPEND(*fields, field);
        return;
    }
    iso_raise(ISO_ERROR_PLAN, "expected NAME:TYPE with BIGINT, DOUBLE, BOOLEAN or STRING, not \"%s\"", word);
}

static void run(void *context)
{
    char **words = context;
    bool decodes_only = strcmp(*words, "--decode") == 0, is_flat = true;
    FieldList fields = {0};
    words += decodes_only;
    for (char **word = words + 1; *word; word++) {
        is_flat &= !strchr(*word, '.');
        add_field(&fields, *word);
    }
    Text lines = read_sample(words[0]);
    puts("| Step | ns a row | GB/s |\n|---|--:|--:|");
    bench_json(lines, fields.items, (int)fields.count, is_flat && !decodes_only);
    if (!decodes_only)
        bench_table();
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: isotope_microbench [--decode] FILE.jsonl [OBJECT.]NAME:TYPE...\n", stderr);
        return 2;
    }
    Heap heap;
    IsoError error;
    iso_heap_init(&heap);
    bool succeeded = iso_try(&heap, &error, run, argv + 1);
    iso_heap_destroy(&heap);
    if (!succeeded)
        fprintf(stderr, "isotope_microbench: %s\n", error.message);
    return !succeeded;
}
