/* Which kind of work each part of each engine does. The rules name folders and packages, never functions. */
#include "harness/nexmark/profile/stacks.h"

/* Frames read "function (folder/file.c)", or "function (library)". */
const WorkRule assay_isotope_work[] = {
    {"* (json/encode*", WORK_OUTPUT},
    {"* (*/*sink*", WORK_OUTPUT},
    {"* (json/*", WORK_DECODING},
    {"* (io/*source*", WORK_READING},
    {"* (librdkafka*", WORK_READING}, /* A profiled job has no Kafka sink. */
    {"* (state/*", WORK_STATE},
    {"* (ops/*", WORK_OPERATORS},
    {"* (runtime/exchange*", WORK_OPERATORS},
    {"* (runtime/route*", WORK_OPERATORS},
    {0},
};

/* Frames read "package.Class.method". The launcher adds those in brackets. */
const WorkRule assay_flink_work[] = {
    {"[[]garbage collection]", WORK_GC},
    {"assay.flink.DigestSink*", WORK_OUTPUT},
    {"assay.flink.ObservedDecoder*", WORK_DECODING},
    {"org.apache.flink.formats.json.*Deserializ*", WORK_DECODING},
    {"org.apache.flink.connector.*", WORK_READING},
    {"org.apache.flink.kafka.*", WORK_READING},
    {"org.apache.flink.api.common.io.*", WORK_READING},
    {"org.apache.flink.runtime.state.*", WORK_STATE},
    {"org.apache.flink.table.runtime.util.collections.*", WORK_STATE},
    {"org.apache.flink.streaming.api.operators.InternalTimer*", WORK_STATE},
    {"org.apache.flink.table.runtime.operators.*", WORK_OPERATORS},
    {"org.apache.flink.streaming.runtime.*", WORK_OPERATORS},
    {0},
};
