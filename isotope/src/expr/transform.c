/* Copies expressions with parts replaced, and tells equal ones by a digest. */
#include <string.h>
#include <xxhash.h>

#include "base/word.h"
#include "expr/expr.h"

typedef struct {
    Expr *(*replace)(Expr *part, void *context);
    void *context;
    ExprList seen, results; /* so that what was shared stays shared */
} Replacing;

static Expr *replace_part(Replacing *replacing, Expr *expr)
{
    for (size_t i = 0; expr->arg_count && i < replacing->seen.count; i++)
        if (replacing->seen.items[i] == expr)
            return replacing->results.items[i];

    Expr *replaced = replacing->replace(expr, replacing->context), *result = replaced ? replaced : expr;
    for (int a = 0; !replaced && a < expr->arg_count; a++) {
        Expr *argument = replace_part(replacing, expr->args[a]);

        if (argument != expr->args[a] && result == expr) {
            *(result = ISO_NEW(Expr)) = *expr;
            result->args =
                memcpy(ISO_NEW_ARRAY(Expr *, expr->arg_count), expr->args, expr->arg_count * sizeof(Expr *));
            result->digest = 0;
            result->syntax = NULL;
        }
        if (result != expr)
            result->args[a] = argument;
    }
    if (expr->arg_count) {
        ISO_APPEND(replacing->seen, expr);
        ISO_APPEND(replacing->results, result);
    }
    return result;
}

Expr *iso_expr_replace(Expr *expr, Expr *(*replace)(Expr *part, void *context), void *context)
{
    Replacing replacing = {replace, .context = context};
    Expr *result = expr ? replace_part(&replacing, expr) : NULL;

    iso_free(replacing.seen.items);
    iso_free(replacing.results.items);
    return result;
}

static Expr *substitute_column(Expr *part, void *values)
{
    return part->kind == EXPR_COLUMN ? ((Expr **)values)[part->column] : NULL;
}

Expr *iso_expr_substitute(Expr *expr, Expr *const *values)
{
    return iso_expr_replace(expr, substitute_column, (void *)values);
}

typedef struct {
    int first, distance;
} Move;

static Expr *move_column(Expr *part, void *context)
{
    const Move *move = context;

    if (part->kind != EXPR_COLUMN || part->column < move->first)
        return NULL;

    Expr *moved = iso_expr_column(part->column + move->distance, part->type);
    moved->name = part->name;
    return moved;
}

Expr *iso_expr_move_columns(Expr *expr, int first, int distance)
{
    return distance ? iso_expr_replace(expr, move_column, &(Move){first, distance}) : expr;
}

uint64_t iso_digest_text(uint64_t digest, const char *text)
{
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, digest);
}

uint64_t iso_digest_type(uint64_t digest, Type type)
{
    digest = iso_word_mix(digest + 1,
                          (uint64_t)type.precision << 32 | type.scale << 16 | type.fixed << 8 | type.kind);
    for (int i = 0; type.children && i < type.children->count; i++)
        digest =
            iso_digest_type(iso_digest_text(digest, type.children->items[i].name), iso_type_child(type, i));
    return digest;
}

uint64_t iso_expr_digest(const Expr *expr)
{
    if (expr->digest)
        return expr->digest;

    const Cell *cell = &expr->value.cell;
    uint64_t digest = iso_digest_type(expr->kind, expr->type);
    if (expr->kind == EXPR_CONSTANT) {
        Text bytes = iso_type_has_text(expr->type) ? cell->text
                                                   : (Text){(const char *)cell, iso_type_width(expr->type)};

        digest = XXH3_64bits_withSeed(bytes.bytes, bytes.length, digest + expr->value.null);
    } else if (expr->kind == EXPR_CALL) {
        digest = iso_word_mix(iso_digest_text(digest + expr->variant, expr->name), expr->detail);
    } else {
        digest = iso_word_mix(iso_word_mix(digest, expr->column), (uintptr_t)expr->data);
    }
    for (int a = 0; a < expr->arg_count; a++)
        digest = iso_word_mix(digest, iso_expr_digest(expr->args[a]));
    return ((Expr *)expr)->digest = digest;
}
