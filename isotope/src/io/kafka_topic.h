/* Watches a topic that a job reads or writes. About twice a second, a survey asks whether it is still the
 * same topic, how many partitions it has, and where each ends. That also shows which of them cannot be
 * reached.
 *
 * It has a client of its own, so that no question waits behind a fetch or a backlog of results. */
#pragma once

#include "io/kafka_client.h"

/* Kafka gives each new topic one. Zero where a broker or a checkpoint is too old to say. */
typedef struct {
    uint64_t words[2];
} TopicId;

/* Times are on the steady clock. */
typedef struct {
    int32_t leader; /* -1 if it has none */
    int64_t high;   /* the end of what has been written, with open transactions */
    double seen_ms; /* when the survey that found `high` began */
    bool prompt;    /* that survey had its answers at once */
    double lost_ms; /* 0, or when the first survey that missed it began */
    bool asked;     /* by the current survey */
    bool heard,
        ended; /* the owner sets these: it has given rows since the last survey, or no longer matters */
} PartitionNews;

typedef enum {
    SURVEY_RESTING,
    SURVEY_DESCRIBING,
    SURVEY_LISTING
} SurveyStep;

typedef struct {
    const char *name;
    const IoContext *io;
    KafkaClient *client;
    rd_kafka_topic_t *handle;
    TopicId id;
    ISO_LIST(PartitionNews) partitions; /* it only grows */
    bool wanted;                        /* the owner asks for a survey of every partition, soon */

    rd_kafka_queue_t *replies, *awaited_replies;
    SurveyStep step;
    double began_ms, waited_ms, tended_ms;
    double known_ms, doubted_ms,
        missing_ms;   /* when its identity was last seen, put in doubt, and first missed */
    size_t informant; /* the partition whose leader describes the topic */
    bool outage_told;
} KafkaTopic;

/* Raises if the brokers cannot be reached or the topic does not exist. */
KafkaTopic *iso_kafka_topic_open(const Endpoint *endpoint, const IoContext *io);

/* Moves the survey on, without waiting. Says so when a partition cannot be reached, and raises once that has
 * lasted KAFKA_OUTAGE_MS, or if the topic has been deleted. One thread at a time. */
void iso_kafka_topic_tend(KafkaTopic *topic);

/* False after the job has been held up for long enough for the topic to be made again, until a survey rules
 * that out. */
bool iso_kafka_topic_is_current(const KafkaTopic *topic);

/* False if the last survey missed the partition, or the current one is overdue. */
bool iso_kafka_topic_answers(const KafkaTopic *topic, int partition);

/* Waits to see that the topic is the same, or raises. */
void iso_kafka_topic_verify(KafkaTopic *topic);

/* Negative, unlike a time. */
typedef enum {
    OFFSET_FIRST = -3,
    OFFSET_STABLE, /* the start of the oldest open transaction, or else the end */
    OFFSET_HIGH
} OffsetKind;

/* Waits for that offset of every partition, or raises. The caller frees them. */
int64_t *iso_kafka_topic_offsets(KafkaTopic *topic, OffsetKind kind);

/* The same for the first message at or after a time. INT64_MAX where there is none. */
int64_t *iso_kafka_topic_offsets_at(KafkaTopic *topic, int64_t millis);

void iso_kafka_topic_save(const KafkaTopic *topic, Buffer *out);

/* Raises unless this is the topic that was saved. */
void iso_kafka_topic_load(const KafkaTopic *topic, Reader *reader);
