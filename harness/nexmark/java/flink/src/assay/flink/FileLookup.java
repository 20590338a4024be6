// The connector "assay-lookup", for lookup joins: Flink's filesystem connector cannot look a row up.
package assay.flink;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;

/** "path" is one small file, with a row of the table's "format" on each line. */
public final class FileLookup implements DynamicTableSourceFactory {
    private static final ConfigOption<String> PATH = ConfigOptions.key("path").stringType().noDefaultValue();

    @Override
    public String factoryIdentifier() {
        return "assay-lookup";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(PATH, FactoryUtil.FORMAT);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        var format = helper.discoverDecodingFormat(DeserializationFormatFactory.class, FactoryUtil.FORMAT);
        helper.validateExcept("lookup.");
        return new Source(helper.getOptions().get(PATH), format, context.getPhysicalRowDataType());
    }

    private record Source(String path, DecodingFormat<DeserializationSchema<RowData>> format, DataType type)
            implements LookupTableSource {
        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            List<Key> keys = new ArrayList<>();
            for (int[] column : context.getKeys()) {
                LogicalType keyType = type.getLogicalType().getChildren().get(column[0]);
                keys.add(new Key(
                        RowData.createFieldGetter(keyType, column[0]),
                        RowData.createFieldGetter(keyType, keys.size())));
            }
            return LookupFunctionProvider.of(new Scan(path, format.createRuntimeDecoder(context, type), keys));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return path;
        }
    }

    private record Key(RowData.FieldGetter inRow, RowData.FieldGetter inKey) implements java.io.Serializable {
        /** Equal for equal values, which an array is not. */
        Object of(RowData row, boolean isKey) {
            Object value = (isKey ? inKey : inRow).getFieldOrNull(row);
            return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
        }
    }

    /** Public, as Flink requires of a function. */
    public static final class Scan extends LookupFunction {
        private static final long serialVersionUID = 1;

        private final String path;
        private final DeserializationSchema<RowData> decoder;
        private final List<Key> keys;
        private final Map<List<Object>, List<RowData>> rows = new HashMap<>();

        private Scan(String path, DeserializationSchema<RowData> decoder, List<Key> keys) {
            this.path = path;
            this.decoder = decoder;
            this.keys = keys;
        }

        @Override
        public void open(FunctionContext context) throws Exception {
            decoder.open(null);
            List<RowData> all = new ArrayList<>();
            for (String line : Files.readAllLines(Path.of(path.replaceFirst("^file:", "")))) {
                decoder.deserialize(line.getBytes(StandardCharsets.UTF_8), new ListCollector<>(all));
            }
            all.forEach(row -> rows.computeIfAbsent(keyOf(row, false), key -> new ArrayList<>()).add(row));
        }

        private List<Object> keyOf(RowData row, boolean isKey) {
            List<Object> values = new ArrayList<>(keys.size());
            keys.forEach(key -> values.add(key.of(row, isKey)));
            return values;
        }

        @Override
        public Collection<RowData> lookup(RowData wanted) {
            List<Object> key = keyOf(wanted, true);
            return key.contains(null) ? List.of() : rows.getOrDefault(key, List.of());
        }
    }
}
