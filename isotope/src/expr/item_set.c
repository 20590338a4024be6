/* A hash set of the items of one row's collections, with linear probing. */
#include "expr/item_set.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "value/nested.h"

ItemSet iso_item_set(Type type, size_t most, Arena *arena)
{
    size_t count = 2;

    while (count < 2 * most)
        count *= 2;

    size_t size = count * sizeof(const Value *);
    return (ItemSet){type, memset(iso_arena_alloc(arena, size), 0, size), count - 1};
}

bool iso_items_equal(Type type, const Value *a, const Value *b)
{
    if (a->null || b->null)
        return a->null && b->null;
    if (iso_type_is_nested(type))
        return iso_nested_equal(type, a->cell.text, b->cell.text);
    return iso_cell_compare(type, a->cell, b->cell) == 0 && !(iso_type_is_real(type) && isnan(a->cell.real));
}

/* Otherwise equal values have equal bytes. Maps may differ in order, and zeros in sign. */
static bool has_several_forms(Type type)
{
    bool several = iso_type_is_real(type) || type.kind >= TYPE_MAP;

    for (int i = 0; iso_type_is_nested(type) && i < type.children->count; i++)
        several |= has_several_forms(iso_type_child(type, i));
    return several;
}

static size_t hash(Type type, Cell cell)
{
    if (iso_type_has_text(type))
        return has_several_forms(type) ? cell.text.length : XXH3_64bits(cell.text.bytes, cell.text.length);
    if (iso_type_is_real(type))
        cell.real += 0.0; /* both zeros become one */
    return XXH3_64bits(&cell, iso_type_width(type));
}

static const Value **find_slot(const ItemSet *set, const Value *item)
{
    size_t at = hash(set->type, item->cell);

    while (set->slots[at & set->mask] && !iso_items_equal(set->type, set->slots[at & set->mask], item))
        at++;
    return &set->slots[at & set->mask];
}

bool iso_item_set_has(const ItemSet *set, const Value *item)
{
    return *find_slot(set, item);
}

bool iso_item_set_add(ItemSet *set, const Value *item)
{
    const Value **slot = find_slot(set, item);
    bool is_new = !*slot;

    *slot = item;
    return is_new;
}
