/* Keeps the earliest few windows apart and sums the rest, so that its size does not grow with the answer. */
#include "harness/compare/windows.h"

#include "harness/compare/pairing.h"
#include "harness/compare/value.h"

#include <inttypes.h>
#include <string.h>

static void spell_bound(const RowSet *rows, const Row *row, const char *const names[2], const char *word,
                        Buffer *out)
{
    Cell cell;
    if (!assay_rows_get(rows, row, names[0], &cell) && !assay_rows_get(rows, row, names[1], &cell))
        return;
    assay_buffer_print(out, " %s ", word);
    assay_cell_spell_time(&cell, out);
}

static void add_to_later(Windows *windows, const Window *window)
{
    windows->later.unpaired[EXPECTED] += window->unpaired[EXPECTED];
    windows->later.unpaired[ACTUAL] += window->unpaired[ACTUAL];
    if (strcmp(window->bounds, windows->later.bounds) > 0)
        memcpy(windows->later.bounds, window->bounds, sizeof window->bounds);
}

void assay_windows_add(Windows *windows, const RowSet *rows, const Row *row, int side, int64_t copies)
{
    OWNED_BUFFER bounds = {0};
    spell_bound(rows, row, (const char *[]){"window_start", "starttime"}, "from", &bounds);
    spell_bound(rows, row, (const char *[]){"window_end", "endtime"}, "to", &bounds);
    Window window = {0};
    if (bounds.length == 0 || bounds.length >= sizeof window.bounds)
        return;
    memcpy(window.bounds, bounds.bytes, bounds.length);
    Window *place = windows->earliest, *end = place + windows->count;
    while (place < end && strcmp(place->bounds, window.bounds) < 0)
        place++;
    if (place == end || strcmp(place->bounds, window.bounds) != 0) {
        memmove(place + 1, place, (end - place) * sizeof *place);
        *place = window;
        windows->count++;
    }
    place->unpaired[side] += copies;
    if (windows->count > LISTED_WINDOWS)
        add_to_later(windows, &windows->earliest[--windows->count]);
}

static void describe(const char *title, const Window *window, Buffer *out)
{
    assay_buffer_print(out, "\n  %s%s: %" PRId64 " missing, %" PRId64 " extra", title, window->bounds,
                       window->unpaired[EXPECTED], window->unpaired[ACTUAL]);
}

void assay_windows_describe(const Windows *windows, Buffer *out)
{
    for (size_t i = 0; i < windows->count; i++)
        describe("in the window", &windows->earliest[i], out);
    if (*windows->later.bounds)
        describe("in later windows, up to the one", &windows->later, out);
}
