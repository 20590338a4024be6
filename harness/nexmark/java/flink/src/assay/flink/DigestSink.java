// Sums a hash of every row, so that a timed run can be held to the answer of a verified one.
package assay.flink;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;

/** Inserts add and retractions subtract, so the sum depends on the final table alone. */
final class DigestSink implements Sink<RowData> {
    private static final long serialVersionUID = 1;
    private static final long NULL_HASH = 0x5bd1e9955bd1e995L;
    private static final int BUFFER_BYTES = 1 << 18;
    private static final long MIXER = 0x9e3779b97f4a7c15L;

    private final RowType type;
    private final String folder;

    DigestSink(RowType type, String folder) {
        this.type = type;
        this.folder = folder;
    }

    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
        return new Writer(context);
    }

    private static long bits(Object value) {
        if (value instanceof Long number) {
            return number;
        }
        if (value instanceof TimestampData time) {
            return time.getMillisecond();
        }
        return value == null ? NULL_HASH : value.hashCode();
    }

    private final class Writer implements SinkWriter<RowData> {
        private final Observations seen = Observations.current();
        private final int summed = type.getFieldIndex(seen.summedColumn);
        private final RowData.FieldGetter[] getters = new RowData.FieldGetter[type.getFieldCount()];
        private final RetractingEncoder encoder = new RetractingEncoder(type);
        private final OutputStream file;
        private long digest;

        Writer(WriterInitContext context) throws IOException {
            for (int i = 0; i < getters.length; i++) {
                getters[i] = RowData.createFieldGetter(type.getTypeAt(i), i);
            }
            String name = "part-" + context.getTaskInfo().getIndexOfThisSubtask() + ".jsonl";
            file = folder == null
                    ? null
                    : new BufferedOutputStream(Files.newOutputStream(Path.of(folder, name)), BUFFER_BYTES);
            try {
                encoder.open(context.asSerializationSchemaInitializationContext());
            } catch (Exception failure) {
                throw new IOException(failure);
            }
        }

        @Override
        public void write(RowData row, Context context) throws IOException {
            long hash = 1;
            for (RowData.FieldGetter getter : getters) {
                hash = (hash ^ bits(getter.getFieldOrNull(row))) * MIXER;
                hash ^= hash >>> 32;
            }
            digest += RetractingEncoder.retracts(row) ? -hash : hash;
            if (file != null) {
                file.write(encoder.serialize(row));
                file.write('\n');
            }
            if (summed >= 0) {
                seen.addToColumnSum(row.getLong(summed));
            }
        }

        @Override
        public void flush(boolean endOfInput) throws IOException {
            if (file != null) {
                file.flush();
            }
            if (endOfInput) {
                seen.sinkEnded(digest);
            }
        }

        @Override
        public void close() throws IOException {
            if (file != null) {
                file.close();
            }
        }
    }
}
