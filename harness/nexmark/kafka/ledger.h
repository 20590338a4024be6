/* A file that lists a run's topics on a user's broker. It outlives a run that cannot delete them. */
#pragma once

#include "harness/core/json.h"
#include "harness/core/memory.h"

/* Its run keeps it locked, which tells live from abandoned. */
typedef struct {
    char *path;
    int lock;
} Ledger;

/* Writes `contents` to a new ledger in `dir`. */
bool assay_ledger_open(Ledger *ledger, const char *dir, json_object *contents, Error *error);

/* Deletes it if its topics are `gone`, and otherwise leaves it for `assay clean`. Does nothing to a zeroed
 * one. */
void assay_ledger_close(Ledger *ledger, bool gone);

/* Hands over each of this user's abandoned ledgers in `dir`, and deletes those for which that gives true. */
typedef bool (*LedgerHandler)(const void *context, const char *path, json_object *contents);
void assay_ledgers_settle(const char *dir, LedgerHandler handle, const void *context);

/* Deletes the abandoned ledgers, in the temporary folder, of a broker whose data is going. */
void assay_ledgers_forget(const char *address);
