/* Knows a file by its inode or, while it does not exist, by where its path leads. */
#include "harness/core/claims.h"

#include "harness/core/cleanup.h"
#include "harness/core/memory.h"
#include "harness/core/paths.h"
#include "harness/core/progress.h"

#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Claim {
    char *key, *path, *name;
    bool is_output, is_stream;
    Unfinished unfinished;
    char *earlier, *waiting_place; /* of an output that replaces a file */
    bool is_waiting;
    struct Claim *older;
} Claim;

/* All three belong to whoever holds the cleanups. */
static void *claims_by_key;
static Claim *newest;
static Cleanup *abandonment;

static int by_key(const void *left, const void *right)
{
    return strcmp(((const Claim *)left)->key, ((const Claim *)right)->key);
}

/* NULL for a pipe, a device or a folder, which writing cannot replace. */
static char *key_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return assay_path_resolve(path);
    return S_ISREG(status.st_mode)
               ? assay_format("%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
               : NULL;
}

/* The inode of a file that is gone may be another's by now. */
static Claim *find(char *key)
{
    Claim **found = tfind(&(Claim){.key = key}, &claims_by_key, by_key);
    OWNED char *present = found ? key_of((*found)->path) : NULL;
    return present && strcmp(present, key) == 0 ? *found : NULL;
}

static Claim *add(const char *key, const char *path, const char *name)
{
    Claim *claim = assay_alloc(1, sizeof *claim);
    *claim =
        (Claim){.key = assay_copy(key), .path = assay_copy(path), .name = assay_copy(name), .older = newest};
    tdelete(claim, &claims_by_key, by_key);
    tsearch(claim, &claims_by_key, by_key);
    return newest = claim;
}

static bool refuse(const char *writer, const char *what, const char *input, Error *error)
{
    return assay_fail(error, "%s would replace %s %s; name another file", writer, what, input);
}

bool assay_claim_input(const char *path, const char *what, Error *error)
{
    OWNED char *key = key_of(path);
    if (!key)
        return true;
    assay_cleanup_hold();
    const Claim *other = find(key);
    bool ok = !other || !other->is_output || refuse(other->name, what, path, error);
    if (!other)
        add(key, path, what);
    assay_cleanup_release();
    return ok;
}

static void abandon(void *unused)
{
    (void)unused;
    for (const Claim *claim = newest; claim; claim = claim->older) {
        if (!claim->is_waiting)
            continue;
        if (claim->unfinished == UNFINISHED_DISCARD)
            unlink(claim->waiting_place);
        else if (access(claim->waiting_place, F_OK) == 0)
            assay_say("%s is left as it was; what this run wrote is in %s", claim->path,
                      claim->waiting_place);
    }
}

static bool check_unclaimed(const Claim *other, const char *path, const char *writer, Error *error)
{
    if (!other || (other->is_stream && assay_file_is_stream(path)))
        return true;
    if (!other->is_output)
        return refuse(writer, other->name, other->path, error);
    return assay_fail(error, "%s and %s would both write %s; name another file", other->name, writer, path);
}

bool assay_claim_output(const char *path, const char *writer, Unfinished unfinished, Error *error)
{
    OWNED char *key = key_of(path);
    if (!key)
        return true;
    assay_cleanup_hold();
    bool ok = check_unclaimed(find(key), path, writer, error);
    Claim *claim = ok ? add(key, path, writer) : NULL;
    struct stat status;
    if (claim) {
        claim->is_output = true;
        claim->is_stream = assay_file_is_stream(path);
        claim->unfinished = unfinished;
    }
    if (claim && !claim->is_stream && stat(path, &status) == 0 && status.st_size > 0) {
        bool kept = unfinished == UNFINISHED_KEEP;
        claim->earlier = assay_path_resolve(path);
        const char *name = strrchr(claim->earlier, '/') + 1;
        claim->waiting_place = assay_format("%.*s%s%s.partial", (int)(name - claim->earlier), claim->earlier,
                                            kept ? "" : ".", name);
        ok = !kept || assay_claim_output(claim->waiting_place, writer, UNFINISHED_DISCARD, error);
        if (!abandonment)
            abandonment = assay_cleanup_add(abandon, NULL);
    }
    assay_cleanup_release();
    return ok;
}

const char *assay_claim_waiting_place(const char *path)
{
    OWNED char *key = key_of(path);
    assay_cleanup_hold();
    Claim *claim = key ? find(key) : NULL;
    if (claim && claim->waiting_place)
        claim->is_waiting = true;
    assay_cleanup_release();
    return claim ? claim->waiting_place : NULL;
}

bool assay_claims_settle(bool finished, Error *error)
{
    assay_cleanup_hold();
    bool ok = true;
    for (Claim *claim = newest; finished && ok && claim; claim = claim->older) {
        ok = !claim->is_waiting || rename(claim->waiting_place, claim->earlier) == 0 ||
             assay_fail(error, "cannot write %s: %m", claim->path);
        claim->is_waiting &= !ok;
    }
    assay_cleanup_run(abandonment);
    abandonment = NULL;
    while (newest) {
        Claim *claim = newest;
        newest = claim->older;
        tdelete(claim, &claims_by_key, by_key);
        free(claim->key);
        free(claim->path);
        free(claim->name);
        free(claim->earlier);
        free(claim->waiting_place);
        free(claim);
    }
    assay_cleanup_release();
    return ok;
}
