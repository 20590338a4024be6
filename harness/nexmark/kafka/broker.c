/* Configures, formats and starts a private Kafka broker. */
#include "harness/nexmark/kafka/broker.h"

#include "harness/core/clock.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/nexmark/engines/java.h"
#include "harness/nexmark/engines/jvm_memory.h"
#include "harness/nexmark/kafka/cluster.h"
#include "harness/nexmark/kafka/ledger.h"

#include "harness/nexmark/properties.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define START_TIMEOUT_MS 120000
#define PROPERTIES "server.properties"
#define ADDRESS "address"
#define CLUSTER_ID "YXNzYXktcHJpdmF0ZS1rYQ"

/* Paths are relative to the broker's folder, which spares them the escaping of a properties file. */
static const char settings[] = "process.roles=broker,controller\n"
                               "node.id=1\n"
                               "controller.listener.names=CONTROLLER\n"
                               "log.dirs=data\n"
                               "auto.create.topics.enable=false\n"
                               "num.partitions=4\n"
                               "broker.heartbeat.interval.ms=500\n"
                               "broker.session.timeout.ms=4000\n"
                               "offsets.topic.replication.factor=1\n"
                               "offsets.topic.num.partitions=1\n"
                               "transaction.state.log.replication.factor=1\n"
                               "transaction.state.log.min.isr=1\n"
                               "transaction.state.log.num.partitions=1\n"
                               "group.initial.rebalance.delay.ms=0\n"
                               "socket.send.buffer.bytes=-1\n"
                               "socket.receive.buffer.bytes=-1\n"
                               "log.retention.ms=-1\n"
                               "log.segment.delete.delay.ms=1000\n"
                               "log.cleaner.dedupe.buffer.size=16777216\n";

/* Binds as the broker will, so a connection that is only waiting to expire does not count. */
static bool is_taken(int port)
{
    struct sockaddr_in place = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    bool taken = bind(probe, (struct sockaddr *)&place, sizeof place) != 0 && errno == EADDRINUSE;
    close(probe);
    return taken;
}

static bool check_ports(const char *dir, bool detached, Error *error)
{
    OWNED char *path = assay_format("%s/" PROPERTIES, dir);
    OWNED_JSON *properties = json_object_new_object();
    if (!assay_properties_read(path, properties, error))
        return false;
    for (const char *at = assay_json_text(properties, "listeners"); at && (at = strchr(at, ':'));) {
        int port = (int)strtol(++at, NULL, 10);
        if (port > 0 && is_taken(port))
            return assay_fail(error, "cannot start Kafka: port %d is in use by another program; %s", port,
                              detached ? "stop that, or run `assay down` to start afresh on other ports"
                                       : "try again");
    }
    return true;
}

/* Both are held until the second is known, so that they differ. */
static bool find_free_ports(int ports[2], Error *error)
{
    int sockets[2];
    bool ok = true;
    for (int i = 0; i < 2; i++) {
        struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
        sockets[i] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (sockets[i] < 0 || bind(sockets[i], (struct sockaddr *)&place, sizeof place) != 0 ||
            getsockname(sockets[i], (struct sockaddr *)&place, &(socklen_t){sizeof place}) != 0)
            ok = assay_fail(error, "cannot find a free port on loopback: %m");
        ports[i] = ntohs(place.sin_port);
    }
    for (int i = 0; i < 2; i++)
        if (sockets[i] >= 0)
            close(sockets[i]);
    return ok;
}

/* `words` are more flags for the JVM, the main class and its arguments. */
static Process *launch(const char *dir, bool detached, const char *const *words, Error *error)
{
    OWNED_STRINGS argv = {0};
    if (!assay_java_command(&argv, "kafka", NULL, dir, error))
        return NULL;
    for (; *words; words++)
        assay_strings_add(&argv, "%s", *words);
    OWNED char *log = assay_format("%s/log", dir);
    return assay_process_start(
        &(ProcessSpec){
            .argv = argv.items,
            .env = assay_java_environment(),
            .dir = dir,
            .log_path = log,
            .stop_signal = assay_kafka_service.stop_signal,
            .detached = detached,
        },
        error);
}

static bool create(const char *dir, const char *address_path, Error *error)
{
    int ports[2];
    if (!find_free_ports(ports, error))
        return false;
    OWNED char *address = assay_format("127.0.0.1:%d", ports[0]);
    OWNED char *path = assay_format("%s/" PROPERTIES, dir);
    OWNED char *text = assay_format("%slisteners=PLAINTEXT://%s,CONTROLLER://127.0.0.1:%d\n"
                                    "controller.quorum.voters=1@127.0.0.1:%d\n",
                                    settings, address, ports[1], ports[1]);
    if (!assay_file_write(path, text, error))
        return false;
    const char *const words[] = {"-XX:TieredStopAtLevel=1",
                                 "-Xmx128m",
                                 "kafka.tools.StorageTool",
                                 "format",
                                 "--config",
                                 PROPERTIES,
                                 "--cluster-id",
                                 CLUSTER_ID,
                                 NULL};
    Process *format = launch(dir, false, words, error);
    bool ok = format && assay_process_finish(format, START_TIMEOUT_MS, error);
    assay_process_stop(format);
    return ok && assay_file_write(address_path, address, error);
}

static bool await_broker(Process *broker, const char *address, Error *error)
{
    for (double deadline = assay_clock_ms() + START_TIMEOUT_MS; assay_clock_ms() < deadline;) {
        if (assay_process_wait(broker, 0))
            return assay_process_blame(broker, "ended before the Kafka broker was ready", error);
        Cluster cluster;
        bool answers = assay_cluster_open(&cluster, address, NULL, 0, &(Error){0});
        assay_cluster_close(&cluster);
        if (answers)
            return true;
    }
    return assay_process_blame(broker, "did not start the Kafka broker in time", error);
}

Process *assay_broker_start(const char *dir, bool detached, char **address, Error *error)
{
    assay_progress("starting Kafka");
    JvmMemory memory;
    OWNED char *address_path = assay_format("%s/" ADDRESS, dir);
    if (!assay_memory_for_broker(assay_memory_limit(), &memory, error) ||
        (!assay_file_exists(address_path) &&
         !(assay_dir_make(dir, error) && create(dir, address_path, error))) ||
        !check_ports(dir, detached, error))
        return NULL;
    *address = assay_file_read(address_path, error);
    OWNED char *first_heap = assay_format("-Xms%" PRId64 "m", memory.first_heap);
    OWNED char *heap = assay_format("-Xmx%" PRId64 "m", memory.heap);
    /* Each partition maps two indexes, of 10 MiB by default. */
    const char *const words[] = {first_heap,
                                 heap,
                                 "-XX:+UseG1GC",
                                 "-XX:MaxGCPauseMillis=20",
                                 "kafka.Kafka",
                                 PROPERTIES,
                                 assay_memory_limit().counts_addresses ? "--override" : NULL,
                                 "log.index.size.max.bytes=262144",
                                 NULL};
    Process *broker = *address ? launch(dir, detached, words, error) : NULL;
    if (broker && await_broker(broker, *address, error))
        return broker;
    assay_process_stop(broker);
    check_ports(dir, detached, error); /* One may have been taken meanwhile, which says more than the log. */
    return NULL;
}

static void forget_topics(const char *dir)
{
    OWNED char *path = assay_format("%s/" ADDRESS, dir);
    OWNED char *address = assay_file_read(path, &(Error){0});
    if (address)
        assay_ledgers_forget(address);
}

static Process *start_service(const char *dir, char **address, Error *error)
{
    return assay_broker_start(dir, true, address, error);
}

/* Its data is deleted once it stops, so an orderly shutdown would only cost time. */
const Service assay_kafka_service = {.name = "kafka",
                                     .stop_signal = SIGKILL,
                                     .resumes = true,
                                     .start = start_service,
                                     .remove_outside = forget_topics};
