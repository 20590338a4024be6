/* Runs through a script's statements. */
#include "sql/script.h"

void iso_script_build(const char *path, Text text, const ScriptParams *params, Session *session,
                      LogicalPlan *plan)
{
    (void)text, (void)params, (void)session, (void)plan;
    iso_raise(ISO_ERROR_PLAN, "%s: SQL is not supported", path);
}
