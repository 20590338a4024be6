/* A dictionary of byte strings, on PostgreSQL's open-addressing hash table. */
#include "storage/dictionary.h"

#include "common/hashfn.h"
#include "utils/memutils.h"

/* What a text takes besides its bytes: its chunk's header, its place in the list, and its slots. */
#define OVERHEAD 64

typedef struct Bytes {
    const char *start;
    size_t length;
} Bytes;

typedef struct Code {
    Bytes bytes;
    uint32 code;
    char status;
} Code;

static inline bool same_bytes(Bytes a, Bytes b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

#define SH_PREFIX codes
#define SH_ELEMENT_TYPE Code
#define SH_KEY_TYPE Bytes
#define SH_KEY bytes
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *)(key).start, (key).length)
#define SH_EQUAL(table, a, b) same_bytes(a, b)
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static Bytes text_bytes(const struct varlena *text)
{
    return (Bytes){VARDATA(text), VARSIZE(text) - VARHDRSZ};
}

EcefDictionary *ecef_dictionary_create(MemoryContext memory)
{
    EcefDictionary *dictionary = MemoryContextAllocZero(memory, sizeof *dictionary);

    dictionary->memory = memory;
    dictionary->capacity = 16;
    dictionary->codes = codes_create(memory, dictionary->capacity, NULL);
    dictionary->texts = MemoryContextAlloc(memory, dictionary->capacity * sizeof *dictionary->texts);
    return dictionary;
}

static void add_text(EcefDictionary *dictionary, Code *entry)
{
    size_t size = VARHDRSZ + entry->bytes.length;
    struct varlena *text = MemoryContextAlloc(dictionary->memory, size);

    SET_VARSIZE(text, size);
    memcpy(VARDATA(text), entry->bytes.start, entry->bytes.length);
    if (dictionary->count == dictionary->capacity) {
        dictionary->capacity *= 2;
        dictionary->texts =
            repalloc_huge(dictionary->texts, dictionary->capacity * sizeof *dictionary->texts);
    }
    entry->bytes = text_bytes(text);
    entry->code = dictionary->count++;
    dictionary->texts[entry->code] = text;
    dictionary->bytes += size + OVERHEAD;
}

uint32 ecef_dictionary_code(EcefDictionary *dictionary, const char *bytes, size_t length)
{
    Bytes wanted = {bytes, length};
    bool found;

    if (dictionary->count > 0 && same_bytes(wanted, text_bytes(dictionary->texts[dictionary->latest])))
        return dictionary->latest;

    Code *entry = codes_insert(dictionary->codes, wanted, &found);
    if (!found)
        add_text(dictionary, entry);
    dictionary->latest = entry->code;
    return entry->code;
}

void ecef_dictionary_truncate(EcefDictionary *dictionary, uint32 count)
{
    while (dictionary->count > count) {
        struct varlena *text = dictionary->texts[--dictionary->count];

        codes_delete(dictionary->codes, text_bytes(text));
        dictionary->bytes -= VARSIZE(text) + OVERHEAD;
        pfree(text);
    }
    dictionary->latest = 0;
}
