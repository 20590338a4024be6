// Schemas: the columns of a source or a sink, and their event time.

package isotope

import "time"

// A Schema lists columns in order. It never changes, so any number of pipelines may share it.
type Schema struct {
	fields    []Field
	watermark *Watermark
}

// NewSchema returns a schema of these columns, with no event time.
func NewSchema(fields ...Field) Schema {
	return Schema{fields: append([]Field(nil), fields...)}
}

// WithWatermark returns a copy of the schema that gives a source event time. Sinks ignore the watermark.
func (s Schema) WithWatermark(w Watermark) Schema {
	s.watermark = &w
	return s
}

// A Watermark says how a source measures event time.
type Watermark struct {
	// Column is a TIMESTAMP(3) or TIMESTAMP_LTZ(3), or a BIGINT of epoch milliseconds.
	Column string

	// Delay is how far a row may be behind the earlier rows of its partition without being late.
	Delay time.Duration

	// IdleTimeout is how long a silent partition may hold the watermark back. Zero means no limit, as in Flink.
	IdleTimeout time.Duration
}

func (s *step) setColumns(schema Schema) {
	for _, f := range schema.fields {
		if f.problem != "" {
			s.fail("%s", f.problem)
		}
		s.Schema = append(s.Schema, planField{s.required("a column name in Schema", f.name), s.optional("a type", f.sqlType)})
	}
}

func (s *step) setSourceSchema(schema Schema) {
	if len(schema.fields) == 0 {
		s.fail("Schema must have at least one column")
	}
	s.setColumns(schema)
	w := schema.watermark
	if w == nil {
		return
	}
	s.optionalDuration("Watermark.Delay", w.Delay)
	s.Watermark = &planWatermark{
		Column:      s.required("Watermark.Column", w.Column),
		Expression:  Ident(w.Column) + " - " + Interval(w.Delay),
		IdleTimeout: s.optionalDuration("Watermark.IdleTimeout", w.IdleTimeout),
	}
}
