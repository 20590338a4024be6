// Runs a whole SQL script as Flink's SQL client would with table.dml-sync.
package assay.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.operations.BeginStatementSetOperation;
import org.apache.flink.table.operations.EndStatementSetOperation;
import org.apache.flink.table.operations.ExplainOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.command.ResetOperation;
import org.apache.flink.table.operations.command.SetOperation;

/**
 * A request has "script" and "settings". With "explain" its jobs are only planned, and "job_seconds" limits each job.
 * Jobs run in this JVM, unless the settings have an execution.target.
 *
 * <p>The one reply comes when the last job has ended. Its "results" hold a "plan" for each explanation, and for each
 * SELECT the "columns" (a name and a type each), whether its plan "updates", and its "rows" as lines of JSON. A
 * SELECT that fails gives an "error" there, and the script goes on; any other failure ends it.
 */
final class SqlScript {
    private final JsonNode request;
    private final ArrayNode results;
    private final Configuration defaults;
    /** The statements that ran no job. */
    private final List<String> definitions = new ArrayList<>();

    private TableEnvironmentImpl tables;
    /** Null outside BEGIN STATEMENT SET and its END. */
    private List<ModifyOperation> statementSet;

    private SqlScript(JsonNode request, ArrayNode results) {
        this.request = request;
        this.results = results;
        defaults = Configuration.fromMap(SqlJob.texts(request.path("settings")));
        if (!defaults.contains(DeploymentOptions.TARGET)) {
            defaults.set(DeploymentOptions.TARGET, SharedCluster.TARGET);
        }
        open(defaults);
    }

    static void run(JsonNode request, ObjectNode reply) {
        try {
            SqlScript script = new SqlScript(request, reply.putArray("results"));
            for (String statement : Statements.split(request.path("script").asText())) {
                script.runStatement(statement);
            }
            if (script.statementSet != null) {
                throw new IllegalArgumentException("BEGIN STATEMENT SET has no END");
            }
        } catch (Exception | AssertionError failure) {
            report(failure, reply);
        }
    }

    private static void report(Throwable failure, ObjectNode reply) {
        failure.printStackTrace();
        reply.put("error", Launcher.firstCause(failure));
    }

    private void open(Configuration settings) {
        tables = TableEnvironmentImpl.create(EnvironmentSettings.newInstance().withConfiguration(settings).build());
        definitions.forEach(tables::executeSql);
    }

    private void runStatement(String statement) throws Exception {
        try {
            runOperation(tables.getParser().parse(statement).get(0), statement);
        } catch (Exception | AssertionError failure) {
            if (!Statements.isQuery(statement)) {
                throw failure;
            }
            report(failure, results.addObject());
        }
    }

    private void runOperation(Operation operation, String statement) throws Exception {
        if (operation instanceof SetOperation set) {
            set.getKey().ifPresent(key -> configure(key.strip(), set.getValue().orElseThrow().strip()));
        } else if (operation instanceof ResetOperation reset) {
            for (String key : reset.getKey().map(List::of).orElse(List.copyOf(settings().keySet()))) {
                configure(key, defaults.toMap().get(key));
            }
        } else if (operation instanceof BeginStatementSetOperation) {
            statementSet = new ArrayList<>();
        } else if (operation instanceof EndStatementSetOperation && statementSet != null) {
            insert(statementSet);
            statementSet = null;
        } else if (operation instanceof ModifyOperation modify) {
            if (statementSet == null) {
                insert(List.of(modify));
            } else {
                statementSet.add(modify);
            }
        } else if (operation instanceof StatementSetOperation set) {
            insert(set.getOperations());
        } else if (operation instanceof QueryOperation query) {
            select(tables.createTable(query));
        } else if (operation instanceof ExplainOperation) {
            results.addObject().put("plan", tables.executeInternal(operation).collect().next().<String>getFieldAs(0));
        } else {
            tables.executeInternal(operation);
            definitions.add(statement);
        }
    }

    private Configuration settings() {
        return tables.getConfig().getConfiguration();
    }

    /** A null value removes the setting. An environment cannot change between streaming and batch, so it is replaced. */
    private void configure(String key, String value) {
        if (value == null) {
            settings().removeKey(key);
        } else if (!key.equals(TableConfigOptions.TABLE_DML_SYNC.key())) {
            settings().setString(key, value);
        }
        if (key.equals(ExecutionOptions.RUNTIME_MODE.key())) {
            open(settings());
        }
    }

    private boolean explained(List<? extends Operation> operations) {
        boolean wanted = request.path("explain").asBoolean();
        if (wanted) {
            String plan = tables.explainInternal(List.copyOf(operations), ExplainDetail.CHANGELOG_MODE);
            results.addObject().put("plan", plan);
        }
        return wanted;
    }

    private void insert(List<ModifyOperation> inserts) throws Exception {
        if (!inserts.isEmpty() && !explained(inserts)) {
            await(tables.executeInternal(inserts).getJobClient().orElseThrow());
        }
    }

    private void select(Table query) throws Exception {
        if (explained(List.of(query.getQueryOperation()))) {
            return;
        }
        // The client's own sink takes a row with two time attributes. Any other does only with this setting.
        var inserter = tables.getConfig().get(ExecutionConfigOptions.TABLE_EXEC_SINK_ROWTIME_INSERTER);
        settings().set(
                ExecutionConfigOptions.TABLE_EXEC_SINK_ROWTIME_INSERTER,
                ExecutionConfigOptions.RowtimeInserter.DISABLED);
        SelectSink.clear();
        try {
            await(query.executeInsert(TableDescriptor.forConnector(SelectSink.NAME).build())
                    .getJobClient()
                    .orElseThrow());
        } finally {
            settings().set(ExecutionConfigOptions.TABLE_EXEC_SINK_ROWTIME_INSERTER, inserter);
        }
        ObjectNode result = results.addObject();
        ArrayNode columns = result.putArray("columns");
        for (Column column : query.getResolvedSchema().getColumns()) {
            columns.addObject().put("name", column.getName()).put("type", column.getDataType().toString());
        }
        result.put("updates", SelectSink.updates());
        SelectSink.rows().forEach(result.putArray("rows")::add);
    }

    private void await(JobClient job) throws Exception {
        long seconds = request.path("job_seconds").asLong(Integer.MAX_VALUE);
        var ended = job.getJobExecutionResult();
        try {
            ended.get(seconds, TimeUnit.SECONDS);
        } catch (TimeoutException running) {
            job.cancel();
            ended.handle((result, cancellation) -> null).get();
            throw new TimeoutException("the job did not end within " + seconds + " s");
        }
    }
}
