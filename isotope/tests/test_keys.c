/* What a sink with keyBy hands to its connector: a changelog that adds up to the result, in which a live
 * key's last message is one of its rows. A recording connector stands in for the topic. */
#include <ftw.h>
#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/tests/unit.h"
#include "lower/plan.h"
#include "ops/sink.h"
#include "random.h"

#define RETRACTION "{\"_retract\":true,"

/* Node 0 has k, j, v and the event time t. Quotes are single here. */
typedef struct {
    const char *about, *nodes, *key;
    bool keeps_rows, frees;
} Case;

#define LATEST "{'kind':'Deduplicate','inputs':[0],'key':['k'],'order':'t','keep':'last'},"
#define SECONDS                                                                                              \
    "{'kind':'IntervalJoin','inputs':[0,0],'on':'left.j = right.j','interval':{'from':'0s','to':'1s'}},"     \
    "{'kind':'Map','inputs':[1],'select':[{'name':'s','expression':'left.t'},{'name':'v','expression':'"     \
    "right.v'}]},"                                                                                           \
    "{'kind':'Aggregate','inputs':[2],'groupBy':['s'],'select':[{'name':'n','expression':'MOD(SUM(v), "      \
    "3)'}]},"

static const Case cases[] = {
    {"a key's only row moves between a join's threads",
     LATEST "{'kind':'Aggregate','inputs':[0],'groupBy':['j']},{'kind':'Join','inputs':[1,2],'on':'left.j = "
            "right.j'},",
     "'k'", .keeps_rows = true},
    {"an outer join pairs a row before it takes the lone row back",
     LATEST
     "{'kind':'Filter','inputs':[0],'condition':'v = 0'},{'kind':'Deduplicate','inputs':[2],'key':['j']},"
     "{'kind':'Join','inputs':[1,3],'on':'left.j = right.j','type':'left'},",
     "'left.k'", .keeps_rows = true},
    {"a key has several rows",
     "{'kind':'TopN','inputs':[0],'partitionBy':['k'],'orderBy':[{'column':'t','direction':'DESC'}],'n':3},",
     "'j'", .keeps_rows = true},
    {"rows become final, and their keys stay", SECONDS, "'n'", .keeps_rows = true, .frees = true},
    {"the key is that of the last operator", LATEST, "'k','j'", .keeps_rows = false},
};

static struct {
    Sink base;
    pthread_mutex_t lock;
    json_object *counts; /* key -> row -> how often it stands */
    json_object *last;   /* key -> its last message */
} topic = {.lock = PTHREAD_MUTEX_INITIALIZER};

static char folder[256];

static void record(const char *key, const char *message)
{
    bool retraction = strncmp(message, RETRACTION, strlen(RETRACTION)) == 0;
    const char *row = message + (retraction ? strlen(RETRACTION) : 1);
    if (!json_object_object_get(topic.counts, key))
        json_object_object_add(topic.counts, key, json_object_new_object());
    json_object *rows = json_object_object_get(topic.counts, key);
    int count = json_object_get_int(json_object_object_get(rows, row)) + (retraction ? -1 : 1);
    if (count)
        json_object_object_add(rows, row, json_object_new_int(count));
    else
        json_object_object_del(rows, row);
    json_object_object_add(topic.last, key, json_object_new_string(message));
}

static void topic_write(Sink *sink, const Outgoing *records)
{
    (void)sink;
    pthread_mutex_lock(&topic.lock);
    for (size_t i = 0; i < records->values.message_count; i++) {
        Text key = iso_message_text(records->keys, i), value = iso_message_text(records->values, i);
        if (!key.bytes || !value.bytes)
            abort();
        char *key_text = strndup(key.bytes, key.length), *message = strndup(value.bytes, value.length);
        record(key_text, message);
        free(key_text);
        free(message);
    }
    pthread_mutex_unlock(&topic.lock);
}

static Sink *topic_open(const Endpoint *endpoint, IoContext *io, Reader *saved)
{
    (void)endpoint, (void)io, (void)saved;
    return &topic.base;
}

static const SinkType recorder = {.open = topic_open, .write = topic_write};

static void write_input(int rows)
{
    FILE *file = fopen("in", "w");
    assert_non_null(file);
    uint64_t seed = 1;
    for (int i = 0; i < rows; i++) {
        uint32_t k = random_below(&seed, 40), j = random_below(&seed, 50), v = random_below(&seed, 30);
        fprintf(file, "{\"k\":%u,\"j\":%u,\"v\":%u,\"t\":%d}\n", k, j, v, i * 10);
    }
    fclose(file);
}

static IsoPlan *plan_of(const Case *test)
{
    int last = 0;
    for (const char *at = test->nodes; (at = strstr(at, "'kind'")); at++)
        last++;
    char text[2000];
    snprintf(
        text, sizeof text,
        "{'format':1,'nodes':[{'kind':'FileSource','path':'in','watermark':{'column':'t','expression':'t'},"
        "'schema':[{'name':'k','type':'INT'},{'name':'j','type':'INT'},{'name':'v','type':'INT'},"
        "{'name':'t','type':'BIGINT'}]},%s{'kind':'KafkaSink','inputs':[%d],'topic':'out','keyBy':[%s]}]}",
        test->nodes, last, test->key);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    IsoError error;
    IsoPlan *plan = iso_plan_parse(text, strlen(text), &error);
    if (plan)
        ((SinkOperator *)plan->operators.items[plan->operators.count - 1])->connector = topic.base.type =
            &recorder;
    else
        fail_msg("%s: %s", test->about, error.message);
    return plan;
}

static IsoStats run(const IsoPlan *plan, IsoOptions options)
{
    IsoError error;
    IsoJob *job = iso_job_create(plan, &options, &error);
    if (options.state_dir)
        iso_job_stop(job);
    if (!iso_job_run(job, &error))
        fail_msg("%s", error.message);
    IsoStats stats = *iso_job_stats(job);
    iso_job_free(job);
    return stats;
}

static void expect_live_keys_to_end_on_a_row(const Case *test)
{
    json_object_object_foreach (topic.counts, key, rows) {
        const char *last = json_object_get_string(json_object_object_get(topic.last, key));
        if (json_object_object_length(rows) &&
            json_object_get_int(json_object_object_get(rows, last + 1)) <= 0)
            fail_msg("%s: the key %s ends on %s", test->about, key, last);
    }
}

/* The job stops after every round, so each round's end is checked, and is restored on other threads. */
TEST(a_live_key_ends_on_one_of_its_rows)
{
    write_input(1200);
    for (const Case *test = cases; test < cases + ISO_LENGTH(cases); test++) {
        IsoPlan *plan = plan_of(test);
        assert_int_equal(strstr(iso_plan_explain(plan), "live rows") != NULL, test->keeps_rows);
        topic.counts = json_object_new_object();
        topic.last = json_object_new_object();
        run(plan, (IsoOptions){.threads = 1});
        json_object *whole = topic.counts;
        topic.counts = json_object_new_object();
        char state[32];
        snprintf(state, sizeof state, "state-%td", test - cases);
        IsoStats stats = {.stopped = true};
        for (int runs = 0; stats.stopped; runs++) {
            stats = run(plan, (IsoOptions){.threads = 1 + runs % 3, .batch_bytes = 150, .state_dir = state});
            expect_live_keys_to_end_on_a_row(test);
        }
        assert_true(stats.retractions > 0);
        json_object_object_foreach (topic.counts, key, rows) {
            json_object *expected = json_object_object_get(whole, key);
            assert_true(expected ? json_object_equal(rows, expected) : json_object_object_length(rows) == 0);
        }
        json_object_put(whole);
        json_object_put(topic.counts);
        json_object_put(topic.last);
        iso_plan_free(plan);
    }
}

TEST(rows_that_are_final_are_freed)
{
    for (const Case *test = cases; test < cases + ISO_LENGTH(cases); test++) {
        IsoPlan *plan = plan_of(test);
        uint64_t bytes[2] = {0};
        for (int i = 0; test->frees && i < 2; i++) {
            write_input(i ? 20000 : 5000);
            bytes[i] =
                run(plan,
                    (IsoOptions){.threads = 1, .batch_bytes = 4096, .discard = true, .measure_state = true})
                    .state_bytes;
        }
        assert_true(bytes[1] <= bytes[0] * 5 / 4);
        iso_plan_free(plan);
    }
}

static int enter_folder(void **unused)
{
    (void)unused;
    snprintf(folder, sizeof folder, "%s/isotope-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static int remove_folder(void **unused)
{
    (void)unused;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_live_key_ends_on_one_of_its_rows),
                                       cmocka_unit_test(rows_that_are_final_are_freed)};
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
