// Flink's JSON encoder, with "_retract":true as the first key of a row that is taken back.
package assay.flink;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonFormatOptions;
import org.apache.flink.formats.json.JsonRowDataSerializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

final class RetractingEncoder implements SerializationSchema<RowData> {
    private static final long serialVersionUID = 1;
    private static final byte[] RETRACTION = "{\"_retract\":true,".getBytes(StandardCharsets.UTF_8);

    private final JsonRowDataSerializationSchema json;

    RetractingEncoder(RowType type) {
        json = new JsonRowDataSerializationSchema(
                type, TimestampFormat.SQL, JsonFormatOptions.MapNullKeyMode.FAIL, "null", false, false);
    }

    static boolean retracts(RowData row) {
        return row.getRowKind() == RowKind.UPDATE_BEFORE || row.getRowKind() == RowKind.DELETE;
    }

    @Override
    public void open(InitializationContext context) throws Exception {
        json.open(context);
    }

    @Override
    public byte[] serialize(RowData row) {
        byte[] object = json.serialize(row);
        if (!retracts(row)) {
            return object;
        }
        byte[] marked = Arrays.copyOf(RETRACTION, RETRACTION.length + object.length - 1);
        System.arraycopy(object, 1, marked, RETRACTION.length, object.length - 1);
        return marked;
    }
}
