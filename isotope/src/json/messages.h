/* Messages as JSON Lines. */
#pragma once

#include "format/format.h"

/* A copy of the messages in `room`, each on one line. Their own line feeds become tabs, which JSON allows and
 * forbids in the same places; `as_flink`, those within strings become escapes. */
Text iso_json_join_lines(Records records, bool as_flink, Buffer *room);
