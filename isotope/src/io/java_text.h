/* Values as Java's toString spells the objects that Flink makes of them: in the print connector, and in the
 * names of partition folders. */
#pragma once

#include "base/buffer.h"
#include "value/type.h"

void iso_java_text(Buffer *out, Type type, Value value);
