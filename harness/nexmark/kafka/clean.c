/* Deletes the topics that abandoned ledgers list. */
#include "harness/core/progress.h"
#include "harness/core/workdir.h"
#include "harness/nexmark/kafka/topics.h"
#include "harness/nexmark/nexmark.h"

typedef struct {
    const char *kafka_config;
    int *removed, *left;
} Cleaning;

static bool delete_listed(const Cluster *cluster, json_object *names, int *removed, Error *error)
{
    for (size_t i = 0; json_object_is_type(names, json_type_array) && i < json_object_array_length(names);
         i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, i));
        rd_kafka_resp_err_t code =
            name ? assay_topic_delete(cluster, name, error) : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
        if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
            continue;
        if (code)
            return assay_fail_within(error, "cannot delete the topic %s", name);
        printf("removed the topic %s\n", name);
        ++*removed;
    }
    return true;
}

static bool clean(const void *context, const char *path, json_object *ledger)
{
    const Cleaning *cleaning = context;
    const char *config =
        cleaning->kafka_config ? cleaning->kafka_config : assay_json_text(ledger, "kafka_config");
    Cluster cluster;
    Error error;
    bool ok =
        assay_cluster_open(&cluster, assay_json_text(ledger, "address"), config, KAFKA_TIMEOUT_MS, &error) &&
        delete_listed(&cluster, json_object_object_get(ledger, "topics"), cleaning->removed, &error);
    assay_cluster_close(&cluster);
    if (!ok)
        assay_say("%s; %s lists the topics, and deleting it gives them up", error.text, path);
    *cleaning->left += !ok;
    return ok;
}

bool assay_nexmark_clean(const char *work_dir, const char *kafka_config, int *removed, Error *error)
{
    int left = 0;
    assay_ledgers_settle(work_dir ? work_dir : assay_temporary_dir(), clean,
                         &(Cleaning){kafka_config, removed, &left});
    return left == 0 || assay_fail(error, "some topics are still on their broker");
}
