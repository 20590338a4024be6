// Samples one job with Java Flight Recorder, and writes its CPU time as folded stacks.
package assay.flink;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/**
 * The recorder sees only threads that are running Java code. The time of the JVM's own threads, and that in the
 * kernel, comes from /proc; the samples share out the rest.
 */
final class Profiler {
    private static final Duration PERIOD = Duration.ofMillis(2);
    private static final long MICROS_PER_TICK = 10_000;
    private static final String JAVA = "";
    private static final String KERNEL = "[kernel]";
    private static final String RECORDER = "[recorder]";

    /** By the start of a thread's name, which Linux cuts to 15 bytes. */
    private static final Map<String, String> OWN_THREADS = Map.of(
            "GC Thread", "[garbage collection]",
            "VM Thread", "[garbage collection]",
            "C1 Compiler", "[JIT compiler]",
            "C2 Compiler", "[JIT compiler]",
            "JFR", RECORDER);

    private final Recording recording = new Recording();
    private final Map<String, Long> micros = new HashMap<>();
    private Map<String, Long> atStart = Map.of();
    private Instant from;
    private Instant to;

    Profiler() {
        recording.enable("jdk.ExecutionSample").withPeriod(PERIOD);
        recording.start();
    }

    synchronized void begin() {
        from = Instant.now();
        addUsage(-1);
        atStart = Map.copyOf(micros);
    }

    /** Each sink calls this, and the last call counts. */
    synchronized void end() {
        to = Instant.now();
        micros.clear();
        micros.putAll(atStart);
        addUsage(1);
    }

    private record Usage(String name, long user, long system) {
        static Usage of(Path process) throws IOException {
            String stat = Files.readString(process.resolve("stat"));
            int nameEnd = stat.lastIndexOf(')');
            String[] fields = stat.substring(nameEnd + 2).split(" ");
            return new Usage(
                    stat.substring(stat.indexOf('(') + 1, nameEnd),
                    Long.parseLong(fields[11]) * MICROS_PER_TICK,
                    Long.parseLong(fields[12]) * MICROS_PER_TICK);
        }
    }

    private void add(String stack, long time) {
        micros.merge(stack, time, Long::sum);
    }

    private void addUsage(int sign) {
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            Usage all = Usage.of(Path.of("/proc/self"));
            add(JAVA, sign * all.user);
            add(KERNEL, sign * all.system);
            threads.forEach(thread -> moveOwnThread(thread, sign));
        } catch (IOException failure) {
            throw new IllegalStateException("cannot read the CPU time in /proc", failure);
        }
    }

    private void moveOwnThread(Path thread, int sign) {
        Usage usage;
        try {
            usage = Usage.of(thread);
        } catch (IOException ended) {
            return;
        }
        OWN_THREADS.forEach((prefix, stack) -> {
            if (usage.name.startsWith(prefix)) {
                add(stack, sign * (usage.user + usage.system));
                add(JAVA, -sign * usage.user);
                add(KERNEL, -sign * usage.system);
            }
        });
    }

    private static String fold(RecordedEvent sample) {
        Deque<String> frames = new ArrayDeque<>();
        for (RecordedFrame frame : sample.getStackTrace().getFrames()) {
            if (!frame.getMethod().isHidden()) {
                frames.addFirst(frame.getMethod().getType().getName() + "." + frame.getMethod().getName());
            }
        }
        return String.join(";", frames);
    }

    synchronized void save(Path folded) throws IOException {
        Path recorded = folded.resolveSibling("recording.jfr");
        recording.stop();
        recording.dump(recorded);
        recording.close();
        List<String> samples = new ArrayList<>();
        for (RecordedEvent sample : RecordingFile.readAllEvents(recorded)) {
            Instant time = sample.getStartTime();
            if (sample.getStackTrace() != null && time.isAfter(from) && time.isBefore(to)) {
                samples.add(fold(sample));
            }
        }
        micros.remove(RECORDER);
        long inJava = micros.remove(JAVA);
        samples.forEach(stack -> add(stack, inJava / samples.size()));
        List<String> lines = new ArrayList<>();
        micros.forEach((stack, time) -> {
            if (time > 0 && !samples.isEmpty()) {
                lines.add(stack + " " + time);
            }
        });
        Files.write(folded, lines);
    }
}
