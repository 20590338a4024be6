/* Draws a profile as a flame graph: one SVG file with no script, whose frames show their details on hover. */
#include "harness/core/files.h"
#include "harness/nexmark/profile/stacks.h"

#include <stdlib.h>
#include <string.h>

#define WIDTH 1200.0
#define MARGIN 10
#define ROW 16
#define HEADER 64
#define CHARACTER_WIDTH 6.7
#define NARROWEST 0.5

static const char *const colours[WORK_COUNT] = {"#8ec5ec", "#f3c163", "#7fd1ae", "#e3a9cb",
                                                "#f2ea8c", "#f0956a", "#d0d0d0"};

typedef struct {
    const char *frames; /* those not yet drawn */
    double time;
} Stack;

typedef struct {
    const Profile *profile;
    double total;
    int rows;
    Buffer body;
} Canvas;

static void put_text(const char *text, size_t limit, Buffer *out)
{
    for (; *text && limit; text++, limit--) {
        unsigned char byte = *text;
        if (strchr("<>&", byte))
            assay_buffer_print(out, "&#%d;", byte);
        else
            assay_buffer_append(out, byte < ' ' || byte > '~' ? "?" : text, 1);
    }
}

/* A Java frame's class and method say more in a narrow box than the start of its package does. */
static const char *without_package(const char *frame)
{
    for (size_t length;
         (length = strspn(frame, "abcdefghijklmnopqrstuvwxyz0123456789")) && frame[length] == '.';)
        frame += length + 1;
    return frame;
}

/* Rows count upward from y = 0. */
static void draw_frame(Canvas *canvas, const char *frame, Work work, double start, double time, int row)
{
    Buffer *out = &canvas->body;
    double x = MARGIN + WIDTH * start / canvas->total, width = WIDTH * time / canvas->total;
    int y = -(row + 1) * ROW;
    canvas->rows = row < canvas->rows ? canvas->rows : row + 1;
    assay_buffer_print(out, "<g><title>");
    put_text(frame, SIZE_MAX, out);
    assay_buffer_print(out, "\n%.1f%%, %s</title><rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>",
                       100 * time / canvas->total, assay_work_names[work], x, y, width, ROW, colours[work]);
    if (width > 4 * CHARACTER_WIDTH) {
        assay_buffer_print(out, "<text x='%.1f' y='%d'>", x + 3, y + ROW - 4);
        put_text(without_package(frame), (size_t)(width / CHARACTER_WIDTH) - 1, out);
        assay_buffer_print(out, "</text>");
    }
    assay_buffer_print(out, "</g>\n");
}

static int by_next_frame(const void *left, const void *right)
{
    const char *a = ((const Stack *)left)->frames, *b = ((const Stack *)right)->frames;
    size_t a_length = strcspn(a, ";"), b_length = strcspn(b, ";");
    int order = memcmp(a, b, a_length < b_length ? a_length : b_length);
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

/* Draws the stacks that share the frames below `row`, and consumes them. */
static void draw_stacks(Canvas *canvas, Stack *stacks, size_t count, Work callers, double start, int row)
{
    qsort(stacks, count, sizeof *stacks, by_next_frame);
    for (size_t first = 0, end; first < count; first = end) {
        double time = stacks[first].time;
        for (end = first + 1; end < count && by_next_frame(&stacks[first], &stacks[end]) == 0; end++)
            time += stacks[end].time;
        size_t length = strcspn(stacks[first].frames, ";");
        if (length && WIDTH * time / canvas->total >= NARROWEST) {
            OWNED char *frame = assay_format("%.*s", (int)length, stacks[first].frames);
            Work work = assay_frame_work(canvas->profile, frame, callers);
            draw_frame(canvas, frame, work, start, time, row);
            for (size_t i = first; i < end; i++)
                stacks[i].frames += length + (stacks[i].frames[length] == ';');
            draw_stacks(canvas, stacks + first, end - first, work, start, row + 1);
        }
        start += time;
    }
}

static void draw_legend(const double shares[WORK_COUNT], Buffer *out)
{
    for (Work work = 0; work < WORK_COUNT; work++) {
        int x = MARGIN + (int)work * 150;
        assay_buffer_print(out, "<rect x='%d' y='34' width='14' height='14' fill='%s'/>", x, colours[work]);
        assay_buffer_print(out, "<text x='%d' y='45'>%s %.0f%%</text>\n", x + 20, assay_work_names[work],
                           100 * shares[work]);
    }
}

bool assay_profile_draw(const Profile *profile, const char *title, const char *path, Error *error)
{
    double shares[WORK_COUNT] = {0};
    Canvas canvas = {.profile = profile, .total = (double)assay_profile_shares(profile, shares)};
    OWNED Stack *stacks = assay_alloc(json_object_object_length(profile->stacks), sizeof *stacks);
    size_t count = 0;
    json_object_object_foreach (profile->stacks, stack, time)
        stacks[count++] = (Stack){stack, json_object_get_double(time)};
    draw_stacks(&canvas, stacks, count, WORK_OTHER, 0, 0);
    OWNED char *body = assay_buffer_take(&canvas.body);

    int floor = HEADER + canvas.rows * ROW;
    OWNED_BUFFER page = {0};
    assay_buffer_print(
        &page,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %.0f %d' font-family='monospace' "
        "font-size='11'>\n<style>g rect { stroke: white; stroke-width: 0.5 }</style>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n<text x='%d' y='22' font-size='15'>",
        WIDTH + 2 * MARGIN, floor + MARGIN, MARGIN);
    put_text(title, SIZE_MAX, &page);
    assay_buffer_print(&page, "</text>\n");
    draw_legend(shares, &page);
    assay_buffer_print(&page, "<g transform='translate(0 %d)'>\n%s</g>\n</svg>\n", floor, body);
    return assay_file_write(path, page.bytes, error);
}
