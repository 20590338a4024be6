/* Moves times onto a zone's clocks, and back. */
#include "expr/local_time.h"

#include <sys/param.h>

#include "expr/function.h"
#include "value/timestamp.h"

static bool is_finite(int64_t time)
{
    return time >= TIMESTAMP_MIN && time <= TIMESTAMP_MAX;
}

int64_t iso_least_local_time(const Zone *zone, int64_t instant)
{
    if (!zone || !is_finite(instant))
        return instant;

    int64_t now = iso_zone_offset(zone, instant), later = iso_zone_offset(zone, instant + MILLIS_PER_DAY);
    if (later >= now)
        return instant + now;

    int64_t before = instant, change = instant + MILLIS_PER_DAY;
    while (change - before > 1) {
        int64_t middle = before + (change - before) / 2;

        *(iso_zone_offset(zone, middle) == now ? &before : &change) = middle;
    }
    return MIN(instant + now, change + later);
}

/* The first argument is a watermark, which neighbouring rows mostly share. */
static void least_local_times(const Call *call)
{
    const int64_t *watermarks = call->args[0]->integers, *leads = call->args[1]->integers;

    for (int row = 0; row < call->count; row++)
        call->out.integers[row] =
            row && watermarks[row] == watermarks[row - 1]
                ? call->out.integers[row - 1]
                : iso_least_local_time(call->expr->data, iso_saturating_add(watermarks[row], leads[row]));
}

static bool local_time(const Call *call, const Cell *args, Cell *result)
{
    result->integer = args[0].integer + iso_zone_offset(call->expr->data, args[0].integer);
    return true;
}

/* Java reads a time that the clocks show twice as the earlier instant, and one that they skip with the offset
 * from before. */
static bool last_instant(const Call *call, const Cell *args, Cell *result)
{
    const Zone *zone = call->expr->data;
    int64_t local = result->integer = args[0].integer - 1;

    if (!zone)
        return true;

    int64_t before = iso_zone_offset(zone, local - MILLIS_PER_DAY);
    result->integer -=
        iso_zone_offset(zone, local - before) == before ? before : iso_zone_offset_of_local(zone, local);
    return true;
}

static Expr *new_call(const char *name, Type type, Expr *time, const Zone *zone)
{
    Expr *call = ISO_NEW(Expr);

    *call = (Expr){.kind = EXPR_CALL,
                   .type = type,
                   .name = name,
                   .args = ISO_NEW_ARRAY(Expr *, 2),
                   .arg_count = 1,
                   .data = zone,
                   .detail = zone ? iso_digest_text(0, iso_zone_name(zone)) : 0};
    call->type.not_null = time->type.not_null;
    call->args[0] = time;
    return call;
}

Expr *iso_expr_least_local_time(Expr *watermark, int64_t lead, const Zone *zone)
{
    if (!zone)
        return watermark;

    Expr *call = new_call("LEAST LOCAL TIME", TYPE_OF(BIGINT), watermark, zone);
    call->kernel = least_local_times;
    call->args[call->arg_count++] = iso_expr_integer(TYPE_OF(BIGINT), lead);
    return call;
}

Expr *iso_expr_local_time(Expr *instant, const Zone *zone)
{
    if (!zone)
        return instant;

    Expr *call = new_call("LOCAL TIME", TYPE_OF(TIMESTAMP), instant, zone);
    call->scalar = local_time;
    return call;
}

Expr *iso_expr_window_time(Expr *end, TypeKind kind, const Zone *zone)
{
    if (kind != TYPE_TIMESTAMP_LTZ)
        return iso_expr_shift(end, -1);

    Expr *call = new_call("WINDOW TIME", TYPE_OF(TIMESTAMP_LTZ), end, zone);
    call->scalar = last_instant;
    return call;
}
