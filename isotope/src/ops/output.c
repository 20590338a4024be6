/* Sends collected rows on. */
#include "ops/output.h"

void iso_output_flush(Output *output)
{
    if (output->count == 0)
        return;
    iso_rows_unpack(output->layout, output->rows, output->count, output->task->buffers);
    iso_task_emit_own(output->task, output->count);
    output->count = 0;
    iso_arena_reset(&output->arena);
}
