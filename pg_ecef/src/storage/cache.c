/* The column cache's shared memory: a hash table of entries, and PostgreSQL's page allocator for their data.
 */
#include "storage/cache.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/freepage.h"
#include "utils/hsearch.h"

#include "settings.h"
#include "storage/column.h"

#define TRANCHE "pg_ecef cache"
#define PAGES_PER_ENTRY 8
#define MANAGER_PAGES fpm_size_to_pages(sizeof(FreePageManager))

typedef struct Cache {
    LWLock *lock;       /* guards all of this, the entries and the allocator; not the entries' data */
    dlist_head recency; /* least recently used first */
    long entries;
    size_t used_pages;
    uint64 clock;
} Cache;

struct EcefPins {
    MemoryContextCallback on_reset;
    uint64 started_at;
    int count;
    EcefEntry *held[2 * ECEF_MAX_INPUTS];
};

static Cache *cache;
static HTAB *entries;
static FreePageManager *allocator; /* at the start of the memory that it manages */

static size_t page_count(void)
{
    return (size_t)ecef_settings.cache_size_kb * 1024 / FPM_PAGE_SIZE;
}

static size_t arena_size(void)
{
    return (MANAGER_PAGES + page_count()) * FPM_PAGE_SIZE;
}

static long max_entries(void)
{
    return (long)(page_count() / PAGES_PER_ENTRY) + 256;
}

void ecef_cache_request(void)
{
    RequestAddinShmemSpace(sizeof(Cache) + arena_size() +
                           hash_estimate_size(max_entries(), sizeof(EcefEntry)));
    RequestNamedLWLockTranche(TRANCHE, 1);
}

void ecef_cache_attach(void)
{
    HASHCTL layout = {.keysize = sizeof(EcefCacheKey), .entrysize = sizeof(EcefEntry)};
    bool found;

    cache = ShmemInitStruct("pg_ecef cache", sizeof *cache, &found);
    allocator = ShmemInitStruct("pg_ecef columns", arena_size(), &found);
    entries = ShmemInitHash("pg_ecef entries", max_entries(), max_entries(), &layout, HASH_ELEM | HASH_BLOBS);
    if (found)
        return;
    *cache = (Cache){.lock = &GetNamedLWLockTranche(TRANCHE)->lock};
    dlist_init(&cache->recency);
    FreePageManagerInitialize(allocator, (char *)allocator);
    if (page_count() > 0)
        FreePageManagerPut(allocator, MANAGER_PAGES, page_count());
}

bool ecef_cache_exists(void)
{
    return cache != NULL;
}

char *ecef_entry_data(const EcefEntry *entry)
{
    return (char *)allocator + entry->first_page * FPM_PAGE_SIZE;
}

size_t ecef_entry_size(const EcefEntry *entry)
{
    return entry->pages * FPM_PAGE_SIZE;
}

void ecef_entry_map(const EcefEntry *entry pg_attribute_unused())
{
#ifdef MADV_POPULATE_WRITE
    static size_t mapped; /* the allocator prefers low pages, so this process has probably seen those below */

    if (entry->first_page + entry->pages <= mapped)
        return;
    mapped = entry->first_page + entry->pages;
    (void)madvise((void *)TYPEALIGN_DOWN(sysconf(_SC_PAGESIZE), ecef_entry_data(entry)),
                  ecef_entry_size(entry), MADV_POPULATE_WRITE);
#endif
}

/* Makes the entry unfindable, and frees it unless somebody still reads it. */
static void retire(EcefEntry *entry)
{
    entry->findable = false;
    if (entry->pins > 0)
        return;
    FreePageManagerPut(allocator, entry->first_page, entry->pages);
    dlist_delete(&entry->recency);
    cache->used_pages -= entry->pages;
    cache->entries--;
    entry->serial = 0;
    hash_search(entries, &entry->key, HASH_REMOVE, NULL);
}

void ecef_entry_pin(EcefEntry *entry)
{
    LWLockAcquire(cache->lock, LW_EXCLUSIVE);
    entry->pins++;
    LWLockRelease(cache->lock);
}

void ecef_entry_unpin(EcefEntry *entry)
{
    LWLockAcquire(cache->lock, LW_EXCLUSIVE);
    if (--entry->pins == 0 && !entry->findable)
        retire(entry);
    LWLockRelease(cache->lock);
}

void ecef_entry_note_device(EcefEntry *entry, uint64 serial, size_t bytes)
{
    LWLockAcquire(cache->lock, LW_EXCLUSIVE);
    if (entry->serial == serial)
        entry->device_bytes = bytes;
    LWLockRelease(cache->lock);
}

void ecef_pins_release_all(EcefPins *pins)
{
    while (pins->count > 0)
        ecef_entry_unpin(pins->held[--pins->count]);
}

static void release_on_reset(void *pins)
{
    ecef_pins_release_all(pins);
}

EcefPins *ecef_pins_create(void)
{
    EcefPins *pins = palloc0(sizeof *pins);

    pins->on_reset = (MemoryContextCallback){.func = release_on_reset, .arg = pins};
    MemoryContextRegisterResetCallback(CurrentMemoryContext, &pins->on_reset);
    LWLockAcquire(cache->lock, LW_SHARED);
    pins->started_at = cache->clock;
    LWLockRelease(cache->lock);
    return pins;
}

void ecef_pins_release(EcefPins *pins, EcefEntry *entry)
{
    for (int i = 0; i < pins->count; i++) {
        if (pins->held[i] == entry) {
            pins->held[i] = pins->held[--pins->count];
            ecef_entry_unpin(entry);
            return;
        }
    }
}

static void hold(EcefPins *pins, EcefEntry *entry)
{
    Assert(pins->count < (int)lengthof(pins->held));
    pins->held[pins->count++] = entry;
    entry->pins++;
    entry->used_at = ++cache->clock;
    dlist_move_tail(&cache->recency, &entry->recency);
}

void ecef_pins_add(EcefPins *pins, EcefEntry *entry)
{
    LWLockAcquire(cache->lock, LW_EXCLUSIVE);
    hold(pins, entry);
    LWLockRelease(cache->lock);
}

bool ecef_cache_peek(const EcefCacheKey *key, XLogRecPtr *map_lsn)
{
    LWLockAcquire(cache->lock, LW_SHARED);
    const EcefEntry *entry = hash_search(entries, key, HASH_FIND, NULL);
    bool found = entry && entry->findable;
    if (found)
        *map_lsn = entry->stamp.map_lsn;
    LWLockRelease(cache->lock);
    return found;
}

EcefEntry *ecef_cache_find(EcefPins *pins, const EcefCacheKey *key, EcefStamp stamp)
{
    EcefEntry *current = NULL;

    LWLockAcquire(cache->lock, LW_EXCLUSIVE);
    EcefEntry *entry = hash_search(entries, key, HASH_FIND, NULL);
    if (entry && entry->findable) {
        if (ecef_stamp_proves(entry->stamp, stamp)) {
            hold(pins, entry);
            entry->stamp.map_lsn = stamp.map_lsn;
            entry->hits++;
            current = entry;
        } else {
            retire(entry);
        }
    }
    LWLockRelease(cache->lock);
    return current;
}

/* Evicts the least recently used entry that is idle and was last used no later than `latest`. */
static bool evict_one(uint64 latest)
{
    dlist_iter position;

    dlist_foreach (position, &cache->recency) {
        EcefEntry *entry = dlist_container(EcefEntry, recency, position.cur);
        if (entry->used_at > latest)
            return false;
        if (entry->pins == 0) {
            retire(entry);
            return true;
        }
    }
    return false;
}

static EcefEntry *allocate(const EcefCacheKey *key, size_t pages, uint64 evict_up_to)
{
    size_t first_page;

    if (pages > page_count() || hash_search(entries, key, HASH_FIND, NULL))
        return NULL;
    while (cache->entries >= max_entries() || !FreePageManagerGet(allocator, pages, &first_page))
        if (!evict_one(evict_up_to))
            return NULL;

    EcefEntry *entry = hash_search(entries, key, HASH_ENTER_NULL, NULL);
    if (!entry) {
        FreePageManagerPut(allocator, first_page, pages);
        return NULL;
    }
    *entry = (EcefEntry){.key = *key, .serial = ++cache->clock, .first_page = first_page, .pages = pages};
    dlist_push_tail(&cache->recency, &entry->recency);
    cache->entries++;
    cache->used_pages += pages;
    return entry;
}

/*
 * A column does not evict what has been used since its run began. A table larger than the cache then keeps
 * its first part there, where plain LRU would evict every column just before its next use.
 */
EcefEntry *ecef_cache_reserve(EcefPins *pins, const EcefCacheKey *key, size_t bytes)
{
    LWLockAcquire(cache->lock, LW_EXCLUSIVE);
    EcefCacheKey scratch = {.scratch = ++cache->clock};
    EcefEntry *entry =
        allocate(key ? key : &scratch, fpm_size_to_pages(bytes), key ? pins->started_at : PG_UINT64_MAX);
    if (entry)
        hold(pins, entry);
    LWLockRelease(cache->lock);
    return entry;
}

void ecef_cache_publish(EcefEntry *entry, EcefStamp stamp, Oid table, AttrNumber attnum)
{
    LWLockAcquire(cache->lock, LW_EXCLUSIVE);
    entry->stamp = stamp;
    entry->table = table;
    entry->attnum = attnum;
    entry->findable = true;
    LWLockRelease(cache->lock);
}

int64 ecef_cache_forget(List *tables)
{
    dlist_mutable_iter position;
    int64 count = 0;

    LWLockAcquire(cache->lock, LW_EXCLUSIVE);
    dlist_foreach_modify (position, &cache->recency) {
        EcefEntry *entry = dlist_container(EcefEntry, recency, position.cur);
        if (entry->findable && (tables == NIL || (entry->key.database == MyDatabaseId &&
                                                  list_member_oid(tables, entry->table)))) {
            retire(entry);
            count++;
        }
    }
    LWLockRelease(cache->lock);
    return count;
}

List *ecef_cache_report(void)
{
    dlist_iter position;
    List *reports = NIL;

    LWLockAcquire(cache->lock, LW_SHARED);
    dlist_foreach (position, &cache->recency) {
        const EcefEntry *entry = dlist_container(EcefEntry, recency, position.cur);
        if (entry->findable && entry->key.database == MyDatabaseId) {
            EcefEntryReport *report = palloc(sizeof *report);
            *report = (EcefEntryReport){*entry, ((const EcefColumnShape *)ecef_entry_data(entry))->rows};
            reports = lappend(reports, report);
        }
    }
    LWLockRelease(cache->lock);
    return reports;
}

size_t ecef_cache_used_bytes(void)
{
    LWLockAcquire(cache->lock, LW_SHARED);
    size_t pages = cache->used_pages;
    LWLockRelease(cache->lock);
    return pages * FPM_PAGE_SIZE;
}
