// What the sources, the sink and the metrics of the current job have seen. All of them run in this JVM.
package assay.flink;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** The clock runs from the first row read to the end of the last sink, which leaves out start-up and planning. */
final class Observations {
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private static final ThreadMXBean THREADS = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    private static final long IDLE_MILLIS = 50;
    private static final int IDLE_LOOKS = 40;
    private static volatile Observations current;

    final String summedColumn;
    private final Profiler profiler;
    private final AtomicLong columnSum = new AtomicLong();
    private final List<AtomicLong> readers = new ArrayList<>();
    private final List<Counter> lateRows = new ArrayList<>();
    private final Map<String, Gauge<?>> checkpointGauges = new HashMap<>();
    private final Map<String, CountDownLatch> gates = new HashMap<>();
    private Map<Long, Long> threadsAtStart = Map.of();
    private long threadCpuNanos;
    private long startNanos;
    private long startCpuNanos;
    private long endNanos;
    private long endCpuNanos;
    private long startGcMillis;
    private long endGcMillis;
    private long digest;
    private long checkpoints;
    private long measuredCheckpoints;
    private long checkpointBytes;
    private long checkpointMillis;

    private Observations(String summedColumn, Profiler profiler) {
        this.profiler = profiler;
        this.summedColumn = summedColumn;
    }

    /** The profiler may be null. */
    static Observations reset(String summedColumn, Profiler profiler) {
        current = new Observations(summedColumn, profiler);
        return current;
    }

    static Observations current() {
        return current;
    }

    /** Gives a reader a row counter of its own. */
    synchronized AtomicLong addReader() {
        AtomicLong rows = new AtomicLong();
        readers.add(rows);
        return rows;
    }

    synchronized boolean hasReader() {
        return !readers.isEmpty();
    }

    synchronized long rowsRead() {
        return readers.stream().mapToLong(AtomicLong::get).sum();
    }

    synchronized CountDownLatch gate(String source, int parties) {
        return gates.computeIfAbsent(source, unused -> new CountDownLatch(parties));
    }

    /** The parallel collector stops every thread, so all of this time is pauses. */
    private static long gcMillis() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionTime)
                .sum();
    }

    /** The process's CPU time moves in ticks of 10 ms, which a short job may not see. Its threads' is exact. */
    private static Map<Long, Long> threadCpuTimes() {
        long[] ids = THREADS.getAllThreadIds();
        long[] nanos = THREADS.getThreadCpuTime(ids);
        Map<Long, Long> times = new HashMap<>();
        for (int i = 0; i < ids.length; i++) {
            times.put(ids[i], nanos[i]);
        }
        return times;
    }

    synchronized void firstRow() {
        if (startNanos == 0) {
            if (profiler != null) {
                profiler.begin();
            }
            threadsAtStart = threadCpuTimes();
            startCpuNanos = SYSTEM.getProcessCpuTime();
            startGcMillis = gcMillis();
            startNanos = System.nanoTime();
        }
    }

    synchronized void sinkEnded(long sinkDigest) {
        endNanos = System.nanoTime();
        endCpuNanos = SYSTEM.getProcessCpuTime();
        endGcMillis = gcMillis();
        if (endCpuNanos == startCpuNanos) {
            threadCpuNanos = 0;
            for (Map.Entry<Long, Long> now : threadCpuTimes().entrySet()) {
                threadCpuNanos += Math.max(0, now.getValue() - threadsAtStart.getOrDefault(now.getKey(), 0L));
            }
        }
        digest += sinkDigest;
        if (profiler != null) {
            profiler.end();
        }
    }

    void addToColumnSum(long value) {
        columnSum.addAndGet(value);
    }

    long columnSum() {
        return columnSum.get();
    }

    synchronized void metricAdded(String name, Metric metric) {
        if (name.equals("numLateRecordsDropped") || name.endsWith("NumLateRecordsDropped")) {
            lateRows.add((Counter) metric);
        } else if (name.contains("Checkpoint") && metric instanceof Gauge<?> gauge) {
            checkpointGauges.put(name, gauge);
        }
    }

    private long gauge(String name) {
        Gauge<?> gauge = checkpointGauges.get(name);
        return gauge == null ? 0 : ((Number) gauge.getValue()).longValue();
    }

    /** Flink shows only its latest checkpoint, which stands in for any that completed since the last look. */
    synchronized void sampleCheckpoints() {
        long completed = gauge("numberOfCompletedCheckpoints") - checkpoints;
        if (completed > 0 && startNanos != 0 && endNanos == 0) {
            checkpointBytes += completed * gauge("lastCheckpointFullSize");
            checkpointMillis += completed * gauge("lastCheckpointDuration");
            measuredCheckpoints += completed;
        }
        checkpoints += completed;
    }

    /** The job's clean-up and the JIT compiler's backlog must not take CPU from the engine whose turn is next. */
    static void awaitIdle() throws InterruptedException {
        for (int look = 0; look < IDLE_LOOKS; look++) {
            long before = SYSTEM.getProcessCpuTime();
            Thread.sleep(IDLE_MILLIS);
            if (TimeUnit.NANOSECONDS.toMillis(SYSTEM.getProcessCpuTime() - before) <= IDLE_MILLIS / 5) {
                return;
            }
        }
    }

    static void resetPeakMemory() {
        try {
            Files.writeString(Path.of("/proc/self/clear_refs"), "5");
        } catch (IOException unsupported) {
            System.err.println("peak memory covers earlier jobs too: " + unsupported);
        }
    }

    private static long peakMemoryBytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmHWM:"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    synchronized void report(ObjectNode reply) throws IOException {
        if (startNanos != 0 && endNanos != 0) {
            reply.put("elapsed_ms", (endNanos - startNanos) / 1e6);
            reply.put("cpu_seconds", Math.max(endCpuNanos - startCpuNanos, threadCpuNanos) / 1e9);
            reply.put("gc_ms", endGcMillis - startGcMillis);
        }
        reply.put("rows_in", rowsRead());
        reply.put("late_rows", lateRows.stream().mapToLong(Counter::getCount).sum());
        reply.put("digest", Long.toHexString(digest));
        reply.put("peak_rss_bytes", peakMemoryBytes());
        reply.put("checkpoints", measuredCheckpoints);
        reply.put("checkpoint_bytes", checkpointBytes);
        reply.put("checkpoint_ms", checkpointMillis);
    }
}
