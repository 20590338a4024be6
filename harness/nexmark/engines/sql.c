/* Puts values into Flink SQL as literals. */
#include "harness/nexmark/engines/sql.h"

#include "common/duration.h"

#include <inttypes.h>
#include <string.h>

static void put_string(const char *text, Buffer *out)
{
    assay_buffer_append(out, "'", 1);
    for (; *text; text++) {
        assay_buffer_append(out, "'", *text == '\'');
        assay_buffer_append(out, text, 1);
    }
    assay_buffer_append(out, "'", 1);
}

static void put_literal(const char *text, Buffer *out)
{
    int64_t ms;
    if (common_duration_parse(text, &ms) && ms >= 0)
        assay_buffer_print(out, "INTERVAL '%" PRId64 " %02d:%02d:%02d.%03d' DAY(3) TO SECOND(3)",
                           ms / 86400000, (int)(ms / 3600000 % 24), (int)(ms / 60000 % 60),
                           (int)(ms / 1000 % 60), (int)(ms % 1000));
    else if (*text && text[strspn(text, "0123456789")] == '\0')
        assay_buffer_print(out, "%s", text);
    else
        put_string(text, out);
}

char *assay_sql_expand(const char *sql, json_object *params, Error *error)
{
    OWNED_BUFFER out = {0};
    for (const char *start, *end; (start = strstr(sql, "${")) && (end = strchr(start, '}')); sql = end + 1) {
        OWNED char *name = assay_format("%.*s", (int)(end - start - 2), start + 2);
        const char *value = assay_json_text(params, name);
        if (!value) {
            assay_error_set(error, "the SQL uses ${%s}, which no @param declares", name);
            return NULL;
        }
        assay_buffer_append(&out, sql, start - sql);
        put_literal(value, &out);
    }
    assay_buffer_print(&out, "%s", sql);
    return assay_buffer_take(&out);
}

void assay_sql_options(json_object *options, Buffer *out)
{
    const char *separator = " WITH (";
    json_object_object_foreach (options, key, value) {
        assay_buffer_print(out, "%s", separator);
        put_string(key, out);
        assay_buffer_print(out, " = ");
        put_string(json_object_get_string(value), out);
        separator = ", ";
    }
    assay_buffer_print(out, ")");
}
