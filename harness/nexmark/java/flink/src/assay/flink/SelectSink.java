// The connector that keeps the rows of a bare SELECT in this JVM. Flink's own collect() polls for them over a socket.
package assay.flink;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** It serves one query at a time. */
public final class SelectSink implements DynamicTableSinkFactory {
    static final String NAME = "assay-select";

    private static final Collection<String> ROWS = new ConcurrentLinkedQueue<>();
    private static boolean updates;

    static void clear() {
        ROWS.clear();
        updates = true;
    }

    static Collection<String> rows() {
        return ROWS;
    }

    /** Whether the plan can take a row back, even if it did not on this input. */
    static boolean updates() {
        return updates;
    }

    @Override
    public String factoryIdentifier() {
        return NAME;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new TableSink((RowType) context.getPhysicalRowDataType().getLogicalType());
    }

    private record TableSink(RowType type) implements DynamicTableSink, Sink<RowData> {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            // The planner asks with the query's own mode, and once with every kind of change.
            updates &= !requested.containsOnly(RowKind.INSERT);
            return requested;
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
            return SinkV2Provider.of(this);
        }

        @Override
        public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
            RetractingEncoder encoder = new RetractingEncoder(type);
            try {
                encoder.open(context.asSerializationSchemaInitializationContext());
            } catch (Exception failure) {
                throw new IOException(failure);
            }
            return new Writer(encoder);
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return NAME;
        }
    }

    private record Writer(RetractingEncoder encoder) implements SinkWriter<RowData> {
        @Override
        public void write(RowData row, Context context) {
            ROWS.add(new String(encoder.serialize(row), StandardCharsets.UTF_8));
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
    }
}
