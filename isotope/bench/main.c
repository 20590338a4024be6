/* Times the decoder, the encoder and the hash table on one core, and prints a Markdown table. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "bench.h"
#include "io/line_stream.h"

#define PASSES 7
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

static DecodedColumn read_field(char *word)
{
    char *type = strrchr(word, ':');
    if (!type || (strcmp(type, ":BIGINT") != 0 && strcmp(type, ":STRING") != 0))
        iso_raise(ISO_ERROR_PLAN, "expected NAME:BIGINT or NAME:STRING, not \"%s\"", word);
    *type = '\0';
    return (DecodedColumn){
        word, {.kind = type[1] == 'B' ? TYPE_BIGINT : TYPE_STRING}, ROLE_FIELD, .needed = true};
}

static void run(void *context)
{
    char **words = context;
    ISO_LIST(DecodedColumn) fields = {0};
    for (char **word = words + 1; *word; word++)
        ISO_APPEND(fields, read_field(*word));
    Text lines = read_sample(words[0]);
    puts("| Step | ns a row | GB/s |\n|---|--:|--:|");
    bench_json(lines, fields.items, (int)fields.count);
    bench_table();
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: isotope_microbench FILE.jsonl NAME:BIGINT|NAME:STRING...\n", stderr);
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
