// Keeps one warm JVM, and runs a Flink SQL job for each JSON request on standard input.
package assay.flink;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * Prints a line with its versions, then two for each request: one when the job is running, and one with its
 * measurements. A line with "error" takes the place of either, and ends that request. A request with "only_plan" runs
 * nothing, and gets one line, with its "columns".
 * SqlScript describes the requests that have a "script".
 */
public final class Launcher {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Launcher() {}

    public static void main(String[] arguments) throws IOException {
        PrintStream replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        replies.println(JSON.createObjectNode()
                .put("flink", EnvironmentInformation.getVersion())
                .put("java", System.getProperty("java.version")));
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            serve(JSON.readTree(line), replies);
        }
        System.exit(0);
    }

    private static void serve(JsonNode request, PrintStream replies) {
        ObjectNode reply = JSON.createObjectNode();
        try {
            if (request.has("script")) {
                SqlScript.run(request, reply);
            } else if (request.path("only_plan").asBoolean()) {
                new SqlJob(request).explain(reply.putObject("columns"));
            } else {
                SqlJob job = new SqlJob(request);
                job.start();
                replies.println(reply);
                job.finish(reply);
            }
        } catch (Exception | AssertionError | LinkageError failure) {
            failure.printStackTrace();
            SharedCluster.stop();
            reply.removeAll().put("error", firstCause(failure));
        }
        replies.println(reply);
    }

    static String firstCause(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        return cause.getMessage() == null ? cause.toString() : cause.getMessage();
    }
}
