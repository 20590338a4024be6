// A session cluster inside this JVM. Starting one costs more than a small job, and keeps the JIT compiler busy.
package assay.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.runtime.minicluster.RpcServiceSharing;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Runs the jobs whose execution.target is TARGET. The cluster is replaced when a job needs another. */
public final class SharedCluster implements PipelineExecutorFactory, PipelineExecutor {
    static final String TARGET = "assay";

    /** These travel with each job. The planner notes each query's start time under __table. */
    private static final String JOB_SETTINGS = "(execution|pipeline|table|__table|sql-client|parallelism|\\$internal)\\..*";

    private static MiniCluster cluster;
    private static Map<String, String> clusterSettings;
    private static int slots;

    @Override
    public String getName() {
        return TARGET;
    }

    @Override
    public boolean isCompatibleWith(Configuration settings) {
        return TARGET.equals(settings.get(DeploymentOptions.TARGET));
    }

    @Override
    public PipelineExecutor getExecutor(Configuration settings) {
        return this;
    }

    @Override
    public CompletableFuture<JobClient> execute(Pipeline pipeline, Configuration settings, ClassLoader loader)
            throws Exception {
        StreamGraph graph = PipelineExecutorUtils.getStreamGraph(pipeline, settings);
        graph.serializeUserDefinedInstances();
        MiniCluster running = obtain(settings, graph.getMaximumParallelism());
        var job = running.submitJob(graph).get().getJobID();
        return CompletableFuture.completedFuture(
                new MiniClusterJobClient(job, running, loader, MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
    }

    private static MiniCluster obtain(Configuration settings, int parallelism) throws Exception {
        Map<String, String> wanted = new HashMap<>(settings.toMap());
        wanted.keySet().removeIf(key -> key.matches(JOB_SETTINGS));
        if (cluster == null || parallelism > slots || !wanted.equals(clusterSettings)) {
            stop();
            MiniCluster started = new MiniCluster(new MiniClusterConfiguration.Builder()
                    .setConfiguration(Configuration.fromMap(wanted))
                    .setRpcServiceSharing(RpcServiceSharing.SHARED)
                    .setNumSlotsPerTaskManager(parallelism)
                    .build());
            started.start();
            cluster = started;
            clusterSettings = wanted;
            slots = parallelism;
        }
        return cluster;
    }

    /** A short input may be read before the last task runs, and until then a savepoint is refused. */
    static boolean hasStarted(JobID job) {
        for (AccessExecutionVertex task : cluster.getExecutionGraph(job).join().getAllExecutionVertices()) {
            ExecutionState state = task.getExecutionState();
            if (state != ExecutionState.RUNNING && !state.isTerminal()) {
                return false;
            }
        }
        return true;
    }

    /** Also ends any job that a failure left running. */
    static void stop() {
        if (cluster != null) {
            cluster.closeAsync().handle((done, failure) -> null).join();
        }
        cluster = null;
    }
}
