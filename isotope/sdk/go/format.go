// Formats: how a source or a sink spells its rows.

package isotope

// A Format is the encoding of a source's or a sink's records.
type Format string

// The formats.
const (
	JSON         Format = "json"          // the default. A retraction is a row with "_retract":true as its first key
	CSV          Format = "csv"           // it cannot take a row back
	DebeziumJSON Format = "debezium-json" // a change log, so a source's rows may be updated and deleted
	Raw          Format = "raw"           // one column, as it is. For the key of a [KafkaSink]
)

// FormatOptions are Flink's options for a format, without the format's name, such as "field-delimiter".
type FormatOptions map[string]string

func (s *step) setFormat(format Format, options FormatOptions) {
	if s.Format = choice(s, "Format", format, JSON, CSV, DebeziumJSON); format == "" {
		s.Format = string(JSON)
	}
	for _, name := range sortedKeys(options) {
		s.FormatOptions = append(s.FormatOptions,
			planParam{s.required("a name in FormatOptions", name), s.optional("the option "+name, options[name])})
	}
}
