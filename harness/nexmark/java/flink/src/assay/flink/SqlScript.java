// Runs a whole SQL script, such as `isotope export` writes, as Flink's SQL client would.
package assay.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * A request has "script" and "settings". It gets one reply, when the last job of the script has ended. Jobs run in
 * this JVM, unless the settings have an execution.target.
 */
final class SqlScript {
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|`[^`]*`|--[^\n]*|.", Pattern.DOTALL);
    private static final Pattern SET = Pattern.compile("SET '([^']*)' = '(.*)'", Pattern.DOTALL);

    private SqlScript() {}

    static void run(JsonNode request) throws Exception {
        Configuration settings = Configuration.fromMap(SqlJob.texts(request.path("settings")));
        if (!settings.contains(DeploymentOptions.TARGET)) {
            settings.set(DeploymentOptions.TARGET, SharedCluster.TARGET);
        }
        TableEnvironment tables = TableEnvironment.create(
                EnvironmentSettings.newInstance().inStreamingMode().withConfiguration(settings).build());
        for (String statement : statements(request.path("script").asText())) {
            Matcher set = SET.matcher(statement);
            if (set.matches()) {
                tables.getConfig().set(set.group(1), set.group(2).replace("''", "'"));
                continue;
            }
            JobClient job = tables.executeSql(statement).getJobClient().orElse(null);
            if (job != null) {
                job.getJobExecutionResult().get();
            }
        }
    }

    /** A statement set is one statement, although it has semicolons inside. */
    private static List<String> statements(String script) {
        List<String> statements = new ArrayList<>();
        StringBuilder pending = new StringBuilder();
        for (Matcher token = TOKEN.matcher(script); token.find();) {
            String text = token.group().equals(";") ? pending.toString().strip() : "";
            if (!text.isEmpty() && (!text.startsWith("EXECUTE STATEMENT SET") || text.endsWith("\nEND"))) {
                statements.add(text);
                pending.setLength(0);
            } else if (!token.group().startsWith("--")) {
                pending.append(token.group());
            }
        }
        return statements;
    }
}
