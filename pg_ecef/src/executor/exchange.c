/* Carries groups from a worker to the leader. Their dictionaries differ, so a text goes as its bytes. */
#include "executor/state.h"

#include "libpq/pqformat.h"

#define MESSAGE_BYTES (16 * 1024)

static bool is_text(const EcefRun *run, const int64 *key, int k)
{
    return ecef_type_is_coded(run->code.keys[k].type) && !(key[run->groups->key_count] >> k & 1);
}

bytea *ecef_exchange_pack(const EcefRun *run, uint32 *next)
{
    const EcefGroups *groups = run->groups;
    StringInfoData message;

    if (*next == groups->count)
        return NULL;
    pq_begintypsend(&message);
    for (; *next < groups->count && message.len < MESSAGE_BYTES; ++*next) {
        const int64 *key = ecef_group_key(groups, *next);

        pq_sendbytes(&message, (const char *)key, (groups->key_count + 1) * (int)sizeof *key);
        for (int word = 0; word < groups->word_count; word++)
            pq_sendbytes(&message, (const char *)&groups->states[word][*next], sizeof(EcefWord));
        for (int k = 0; k < groups->key_count; k++) {
            const struct varlena *text = is_text(run, key, k) ? run->dictionary->texts[key[k]] : NULL;

            if (text) {
                pq_sendint32(&message, VARSIZE(text) - VARHDRSZ);
                pq_sendbytes(&message, VARDATA(text), VARSIZE(text) - VARHDRSZ);
            }
        }
    }
    return pq_endtypsend(&message);
}

void ecef_exchange_merge(EcefRun *run, const bytea *packed)
{
    EcefGroups *groups = run->groups;
    StringInfoData message = {.data = (char *)VARDATA_ANY(packed), .len = VARSIZE_ANY_EXHDR(packed)};

    while (message.cursor < message.len) {
        EcefWord state[ECEF_MAX_ACCUMULATORS];
        EcefKeyWords key;

        pq_copymsgbytes(&message, (char *)key, (groups->key_count + 1) * (int)sizeof *key);
        pq_copymsgbytes(&message, (char *)state, groups->word_count * (int)sizeof *state);
        for (int k = 0; k < groups->key_count; k++) {
            if (is_text(run, key, k)) {
                int length = (int)pq_getmsgint(&message, sizeof(int32));
                key[k] = ecef_dictionary_code(run->dictionary, pq_getmsgbytes(&message, length), length);
            }
        }
        ecef_groups_merge(groups, ecef_groups_find(groups, key, true), state);
    }
    ecef_run_check_memory(run, 0);
}
