/* A marker's memory is from malloc, since its thread may outlive the job's heap. */
#include "io/kafka_marker.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"

struct KafkaMarker {
    rd_kafka_t *handle;
    rd_kafka_topic_partition_list_t *offsets;
    rd_kafka_consumer_group_metadata_t *group;
    rd_kafka_error_t *result;
    pthread_t thread;
    atomic_bool one_left; /* the thread has finished, or the job has given up */
};

static rd_kafka_error_t *take_result(KafkaMarker *marker)
{
    rd_kafka_error_t *result = marker->result;
    rd_kafka_consumer_group_metadata_destroy(marker->group);
    rd_kafka_topic_partition_list_destroy(marker->offsets);
    free(marker);
    return result;
}

static void *send_offsets(void *context)
{
    KafkaMarker *marker = context;
    rd_kafka_t *handle = marker->handle;
    marker->result =
        rd_kafka_send_offsets_to_transaction(handle, marker->offsets, marker->group, KAFKA_OUTAGE_MS);
    if (atomic_exchange(&marker->one_left, true)) {
        rd_kafka_error_destroy(take_result(marker));
        rd_kafka_destroy(handle);
    }
    return NULL;
}

KafkaMarker *iso_kafka_marker_send(KafkaClient *producer, const char *group, const char *topic,
                                   Committed checkpoint)
{
    KafkaMarker *marker = calloc(1, sizeof *marker);
    char *run;
    if (!marker || asprintf(&run, "%016llx", (unsigned long long)checkpoint.run_id) < 0) {
        free(marker);
        iso_raise(ISO_ERROR_SYSTEM, "out of memory");
    }
    marker->handle = producer->handle;
    marker->group = rd_kafka_consumer_group_metadata_new(group);
    marker->offsets = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_t *item = rd_kafka_topic_partition_list_add(marker->offsets, topic, 0);
    item->offset = (int64_t)checkpoint.number;
    item->metadata = run; /* the list frees it */
    item->metadata_size = strlen(run);
    if (pthread_create(&marker->thread, NULL, send_offsets, marker) == 0)
        return marker;
    take_result(marker);
    iso_raise(ISO_ERROR_SYSTEM, "cannot start a thread");
}

bool iso_kafka_marker_await(KafkaMarker *marker, int timeout_ms, rd_kafka_error_t **result)
{
    int64_t deadline = iso_clock_epoch_ms() + timeout_ms;
    if (pthread_timedjoin_np(marker->thread, NULL,
                             &(struct timespec){deadline / 1000, deadline % 1000 * 1000000}) != 0)
        return false;
    *result = take_result(marker);
    return true;
}

void iso_kafka_marker_abandon(KafkaMarker *marker, KafkaClient *producer)
{
    pthread_t thread = marker->thread;
    if (atomic_exchange(&marker->one_left, true)) {
        pthread_join(thread, NULL);
        rd_kafka_error_destroy(take_result(marker));
    } else {
        pthread_detach(thread);
        producer->handle = NULL;
    }
}
