/* Tells which items of a collection have been seen before. */
#pragma once

#include "value/type.h"

typedef struct {
    Type type;
    const Value **slots;
    size_t mask;
} ItemSet;

ItemSet iso_item_set(Type type, size_t most, Arena *arena);

/* As `=` has it, except that a null equals a null. */
bool iso_items_equal(Type type, const Value *a, const Value *b);

bool iso_item_set_has(const ItemSet *set, const Value *item);

/* Whether it is new. The item must stay where it is. */
bool iso_item_set_add(ItemSet *set, const Value *item);
