// Schemas: the columns of a source or a sink, their types, and event time.

package isotope

import (
	"fmt"
	"time"
)

const maxPrecision = 38

// A Field is a column's name and type. Every column may hold null.
type Field struct {
	name, sqlType    string
	precision, scale int
}

// Boolean declares a BOOLEAN column.
func Boolean(name string) Field { return Field{name: name, sqlType: "BOOLEAN"} }

// Int declares an INT column: a signed 32-bit integer.
func Int(name string) Field { return Field{name: name, sqlType: "INT"} }

// BigInt declares a BIGINT column: a signed 64-bit integer.
func BigInt(name string) Field { return Field{name: name, sqlType: "BIGINT"} }

// Double declares a DOUBLE column.
func Double(name string) Field { return Field{name: name, sqlType: "DOUBLE"} }

// String declares a STRING column.
func String(name string) Field { return Field{name: name, sqlType: "STRING"} }

// Timestamp declares a TIMESTAMP(3) column: a time in milliseconds, with no zone.
func Timestamp(name string) Field { return Field{name: name, sqlType: "TIMESTAMP(3)"} }

// Decimal declares a DECIMAL column: an exact number of precision digits, scale of them after the point.
func Decimal(name string, precision, scale int) Field {
	return Field{name: name, sqlType: "DECIMAL", precision: precision, scale: scale}
}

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
	// Column is a TIMESTAMP(3), or a BIGINT of epoch milliseconds.
	Column string

	// Delay is how far a row may be behind the earlier rows of its partition without being late.
	Delay time.Duration

	// IdleTimeout is how long a silent partition may hold the watermark back. Zero means no limit, as in Flink.
	IdleTimeout time.Duration
}

func (s *step) columnType(f Field) string {
	switch {
	case f.sqlType != "DECIMAL":
		return f.sqlType
	case f.precision < 1 || f.precision > maxPrecision:
		s.fail("the precision of %q must be from 1 to %d, not %d", f.name, maxPrecision, f.precision)
	case f.scale < 0 || f.scale > f.precision:
		s.fail("the scale of %q must be from 0 to its precision, %d, not %d", f.name, f.precision, f.scale)
	}
	return fmt.Sprintf("DECIMAL(%d, %d)", f.precision, f.scale)
}

func (s *step) setColumns(schema Schema) {
	for _, f := range schema.fields {
		s.Schema = append(s.Schema, planField{s.required("a column name in Schema", f.name), s.columnType(f)})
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
