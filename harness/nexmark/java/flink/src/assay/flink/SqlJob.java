// One Flink SQL job on a cluster inside this JVM, from planning to its measurements.
package assay.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TablePipeline;

/**
 * A request has "settings", "definitions" (statements), "query" and "sink" (connector options). A job whose sources
 * never end also has "hold": it runs until it has read "rows" rows and, if "column" is given, until that column of
 * its results adds up to them. After "linger_ms" more, a snapshot goes to "dir", and with "drain" the final
 * watermark is sent. "profile" names a file for the job's sampled stacks.
 */
final class SqlJob {
    private static final long POLL_MILLIS = 20;
    /** Longer than the watermark interval, so that a snapshot holds no window that is about to close. */
    private static final long SETTLE_MILLIS = 400;

    private final JsonNode request;
    private final Profiler profiler;
    private final Observations seen;
    private JobClient client;
    private CompletableFuture<?> ended;

    SqlJob(JsonNode request) {
        this.request = request;
        this.profiler = request.has("profile") ? new Profiler() : null;
        this.seen = Observations.reset(request.path("hold").path("column").asText(""), profiler);
    }

    static Map<String, String> texts(JsonNode object) {
        Map<String, String> map = new HashMap<>();
        object.properties().forEach(entry -> map.put(entry.getKey(), entry.getValue().asText()));
        return map;
    }

    /** Plans the job, and gives the type of each column of its results. */
    void explain(ObjectNode columns) {
        Table query = query();
        toSink(query).explain();
        query.getResolvedSchema()
                .getColumns()
                .forEach(column -> columns.put(column.getName(), column.getDataType().toString()));
    }

    private Table query() {
        Configuration settings = Configuration.fromMap(texts(request.path("settings")));
        // Any other sink than the client's takes a row with two time attributes only with this setting.
        settings.setString("table.exec.sink.rowtime-inserter", "DISABLED");
        settings.setString("metrics.reporter.tap.factory.class", MetricTap.class.getName());
        settings.set(DeploymentOptions.TARGET, SharedCluster.TARGET);
        TableEnvironment tables = TableEnvironment.create(
                EnvironmentSettings.newInstance().inStreamingMode().withConfiguration(settings).build());
        request.path("definitions").forEach(statement -> tables.executeSql(statement.asText()));
        return tables.sqlQuery(request.path("query").asText());
    }

    private TablePipeline toSink(Table query) {
        Map<String, String> options = texts(request.path("sink"));
        TableDescriptor.Builder sink = TableDescriptor.forConnector(options.remove("connector"));
        options.forEach(sink::option);
        return query.insertInto(sink.build());
    }

    void start() throws InterruptedException {
        TablePipeline pipeline = toSink(query());
        System.gc(); // The last job's garbage is not this one's cost.
        Observations.resetPeakMemory();
        client = pipeline.execute().getJobClient().orElseThrow();
        ended = client.getJobExecutionResult();
        while (!seen.hasReader() && !ended.isDone()) {
            Thread.sleep(POLL_MILLIS);
        }
    }

    void finish(ObjectNode reply) throws IOException, InterruptedException, ExecutionException {
        JsonNode hold = request.path("hold");
        if (hold.isObject()) {
            endHeldJob(hold, reply);
        } else {
            runUntil(() -> false);
        }
        seen.report(reply);
        if (profiler != null) {
            profiler.save(Path.of(request.path("profile").asText()));
        }
        Observations.awaitIdle();
    }

    private void endHeldJob(JsonNode hold, ObjectNode reply)
            throws IOException, InterruptedException, ExecutionException {
        long rows = hold.path("rows").asLong();
        String dir = Path.of(hold.path("dir").asText()).toUri().getPath();
        runUntil(() -> seen.rowsRead() >= rows && (!hold.has("column") || seen.columnSum() >= rows));
        runUntil(() -> SharedCluster.hasStarted(client.getJobID()));
        Thread.sleep(SETTLE_MILLIS + hold.path("linger_ms").asLong());
        if (hold.path("drain").asBoolean()) {
            client.stopWithSavepoint(true, dir, SavepointFormatType.NATIVE).get();
            runUntil(() -> false);
            return;
        }
        client.triggerSavepoint(dir, SavepointFormatType.NATIVE).get();
        try (Stream<Path> files = Files.walk(Path.of(dir))) {
            reply.put("state_bytes", files.filter(Files::isRegularFile).mapToLong(f -> f.toFile().length()).sum());
        }
        client.cancel().get();
        ended.handle((result, cancellation) -> null).get();
    }

    /** Returns early if the job ends, and throws if it fails. */
    private void runUntil(BooleanSupplier done) throws InterruptedException, ExecutionException {
        while (!done.getAsBoolean()) {
            try {
                ended.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException stillRunning) {
                seen.sampleCheckpoints();
            }
        }
    }
}
