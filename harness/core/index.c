/* A json-c object serves as the hash table. */
#include "harness/core/index.h"

bool assay_index_find(const TextIndex *index, const char *text, size_t *number)
{
    json_object *found = json_object_object_get(index->numbers, text);
    *number = (size_t)json_object_get_int64(found);
    return found != NULL;
}

size_t assay_index_add(TextIndex *index, const char *text)
{
    size_t number;
    if (assay_index_find(index, text, &number))
        return number;
    if (!index->numbers)
        index->numbers = json_object_new_object();
    json_object_object_add(index->numbers, text, json_object_new_int64((int64_t)index->count));
    return index->count++;
}

void assay_index_free(TextIndex *index)
{
    json_object_put(index->numbers);
    *index = (TextIndex){0};
}
