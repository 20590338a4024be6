// Wraps Flink's JSON decoder to count rows, start the clock, and keep each file on a reader of its own.
package assay.flink;

import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

final class ObservedDecoder implements DeserializationSchema<RowData> {
    private static final long serialVersionUID = 1;

    private final DeserializationSchema<RowData> json;
    private final String source = UUID.randomUUID().toString();
    private final int files;
    private transient AtomicLong rows;

    ObservedDecoder(DeserializationSchema<RowData> json, int files) {
        this.json = json;
        this.files = files;
    }

    /**
     * Flink gives the next file to whichever reader asks first. One that finished its file before another had
     * started would take a second, go back in event time, and drop its rows as late.
     */
    @Override
    public void open(InitializationContext context) throws Exception {
        json.open(context);
        CountDownLatch gate = Observations.current().gate(source, files);
        gate.countDown();
        gate.await();
        rows = Observations.current().addReader();
    }

    private void count() {
        long before = rows.getPlain();
        if (before == 0) {
            Observations.current().firstRow();
        }
        rows.lazySet(before + 1);
    }

    @Override
    public RowData deserialize(byte[] message) throws IOException {
        count();
        return json.deserialize(message);
    }

    @Override
    public void deserialize(byte[] message, Collector<RowData> out) throws IOException {
        count();
        json.deserialize(message, out);
    }

    @Override
    public boolean isEndOfStream(RowData row) {
        return false;
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
        return json.getProducedType();
    }
}
