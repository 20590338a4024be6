/* Finds PostgreSQL and each extension, and copies the trees that lie outside the system's folders. */
#include "harness/spatial/server/installation.h"

#include "harness/core/files.h"
#include "harness/core/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUNDLE_TREE "bundle"

const char *assay_extension_name(Extension extension)
{
    static const char *const names[EXTENSIONS] = {"postgis", "timescaledb", "pg_ecef"};
    return names[extension];
}

char *assay_installation_postgres(Error *error)
{
    char *bundle = assay_resource_find(BUNDLE_TREE);
    if (bundle)
        return bundle;
    if (access(PG_BINDIR "/postgres", X_OK) == 0)
        return assay_copy("");
    assay_error_set(error, PG_BINDIR "/postgres is missing; run `make setup`");
    return NULL;
}

static char *control_path(const char *tree, Extension extension)
{
    return assay_format("%s" PG_SHAREDIR "/extension/%s.control", tree, assay_extension_name(extension));
}

static char *if_it_holds(const char *tree, Extension extension)
{
    OWNED char *control = tree ? control_path(tree, extension) : NULL;
    return control && assay_file_exists(control) ? assay_copy(tree) : NULL;
}

/* Where scripts/setup/timescaledb builds the Apache edition. */
static char *timescaledb_cache(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache)
        return assay_format("%s/assay/timescaledb", cache);
    return home ? assay_format("%s/.cache/assay/timescaledb", home) : NULL;
}

char *assay_installation_extension(Extension extension, Error *error)
{
    const char *named = extension == EXTENSION_TIMESCALEDB ? getenv(TIMESCALEDB_VARIABLE) : NULL;
    if (named && *named) {
        char *tree = if_it_holds(named, extension);
        OWNED char *control = control_path(named, extension);
        if (!tree)
            assay_error_set(error, TIMESCALEDB_VARIABLE " must name a DESTDIR tree, but %s is missing",
                            control);
        return tree;
    }

    OWNED char *built = extension == EXTENSION_PG_ECEF ? assay_resource_find("pg_ecef/stage") : NULL;
    OWNED char *cached = extension == EXTENSION_TIMESCALEDB ? timescaledb_cache() : NULL;
    OWNED char *bundle = assay_resource_find(BUNDLE_TREE);
    OWNED char *installed = extension == EXTENSION_TIMESCALEDB ? assay_resource_find("timescaledb") : NULL;
    const char *const candidates[] = {bundle, built, "", installed, cached};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        char *tree = if_it_holds(candidates[i], extension);
        if (tree)
            return tree;
    }
    assay_error_set(error, "%s is missing; run `%s`", assay_extension_name(extension),
                    extension == EXTENSION_PG_ECEF ? "make" : "make setup");
    return NULL;
}

char *assay_installation_version(const char *tree, Extension extension)
{
    Error unreadable;
    OWNED char *path = control_path(tree, extension);
    OWNED char *control = assay_file_read(path, &unreadable);
    const char *line = control ? strstr(control, "default_version") : NULL;
    const char *quote = line ? strchr(line, '\'') : NULL;
    return quote ? assay_format("%.*s", (int)strcspn(quote + 1, "'"), quote + 1) : assay_copy("unknown");
}

static bool copy_file(const char *from, const char *to)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return false;
    int out = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    ssize_t sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, 1 << 30);
    close(in);
    return out >= 0 && close(out) == 0 && sent == 0;
}

static bool give(const char *path, uid_t owner)
{
    return !owner || chown(path, owner, -1) == 0;
}

static bool copy_entry(const FTSENT *entry, const char *to, uid_t owner)
{
    switch (entry->fts_info) {
    case FTS_D:
        return (mkdir(to, 0700) == 0 || errno == EEXIST) && give(to, owner);
    case FTS_F:
        return copy_file(entry->fts_path, to) && give(to, owner);
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        errno = entry->fts_errno;
        return false;
    default:
        return true;
    }
}

bool assay_installation_copy(const char *tree, const char *destination, uid_t owner, Error *error)
{
    OWNED char *root = realpath(tree, NULL);
    FTS *walk = root ? fts_open((char *[]){root, NULL}, FTS_LOGICAL, NULL) : NULL;
    if (!walk)
        return assay_fail(error, "cannot read %s: %m", tree);
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        OWNED char *to = assay_format("%s%s", destination, entry->fts_path + strlen(root));
        ok = copy_entry(entry, to, owner) ||
             assay_fail(error, "cannot copy %s to %s: %m", entry->fts_path, to);
    }
    fts_close(walk);
    return ok;
}
