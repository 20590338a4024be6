/* What is kept of a record or a row that failed: one line of JSON. */
#pragma once

#include "base/buffer.h"
#include "value/type.h"

typedef struct {
    const char *source, *reason;
    const char *position; /* NULL for a row that has been through state */
    Text record;          /* as it was read, or without `position` a JSON object; NULL bytes for none */
} DeadLetter;

void iso_dead_letter_append(Buffer *out, DeadLetter letter);
