/* Writes, finds and deletes ledgers of topics. */
#include "harness/nexmark/kafka/ledger.h"

#include "harness/core/files.h"
#include "harness/core/workdir.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "assay-topics-"
#define ENDING ".json"

bool assay_ledger_open(Ledger *ledger, const char *dir, json_object *contents, Error *error)
{
    ledger->path = assay_format("%s/" PREFIX "XXXXXX" ENDING, dir);
    ledger->lock = mkostemps(ledger->path, strlen(ENDING), O_CLOEXEC);
    const char *text = json_object_to_json_string(contents);
    if (ledger->lock >= 0 && flock(ledger->lock, LOCK_EX) == 0 &&
        assay_write_all(ledger->lock, text, strlen(text)))
        return true;
    assay_error_set(error, "cannot list the run's topics in %s: %m", dir);
    assay_ledger_close(ledger, ledger->lock >= 0);
    return false;
}

void assay_ledger_close(Ledger *ledger, bool gone)
{
    if (ledger->path && gone)
        unlink(ledger->path);
    if (ledger->path && ledger->lock >= 0)
        close(ledger->lock);
    free(ledger->path);
    *ledger = (Ledger){0};
}

void assay_ledgers_settle(const char *dir, LedgerHandler handle, const void *context)
{
    OWNED_STRINGS names = {0};
    assay_dir_list(dir, ENDING, &names, &(Error){0});
    for (size_t i = 0; i < names.count; i++) {
        if (strncmp(names.items[i], PREFIX, strlen(PREFIX)) != 0)
            continue;
        Ledger ledger = {.path = assay_format("%s/%s", dir, names.items[i])};
        ledger.lock = open(ledger.path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        struct stat status;
        bool abandoned = ledger.lock >= 0 && fstat(ledger.lock, &status) == 0 && S_ISREG(status.st_mode) &&
                         status.st_uid == geteuid() && flock(ledger.lock, LOCK_EX | LOCK_NB) == 0;
        OWNED_JSON *contents = abandoned ? json_object_from_fd(ledger.lock) : NULL;
        assay_ledger_close(&ledger,
                           assay_json_text(contents, "address") && handle(context, ledger.path, contents));
    }
}

static bool is_of_broker(const void *address, const char *path, json_object *contents)
{
    (void)path;
    return assay_json_is(contents, "address", address);
}

void assay_ledgers_forget(const char *address)
{
    assay_ledgers_settle(assay_temporary_dir(), is_of_broker, address);
}
