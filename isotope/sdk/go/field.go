// Fields: the names and types of columns.

package isotope

import (
	"fmt"
	"strings"
)

const (
	maxPrecision = 38
	maxFraction  = 9
)

// A Field is a column's name and type. Every column may hold null.
type Field struct {
	name, sqlType string
	problem       string // reported by the step that uses the field
}

// Boolean declares a BOOLEAN column.
func Boolean(name string) Field { return Field{name: name, sqlType: "BOOLEAN"} }

// TinyInt declares a TINYINT column: a signed 8-bit integer.
func TinyInt(name string) Field { return Field{name: name, sqlType: "TINYINT"} }

// SmallInt declares a SMALLINT column: a signed 16-bit integer.
func SmallInt(name string) Field { return Field{name: name, sqlType: "SMALLINT"} }

// Int declares an INT column: a signed 32-bit integer.
func Int(name string) Field { return Field{name: name, sqlType: "INT"} }

// BigInt declares a BIGINT column: a signed 64-bit integer.
func BigInt(name string) Field { return Field{name: name, sqlType: "BIGINT"} }

// Float declares a FLOAT column, of 32 bits.
func Float(name string) Field { return Field{name: name, sqlType: "FLOAT"} }

// Double declares a DOUBLE column.
func Double(name string) Field { return Field{name: name, sqlType: "DOUBLE"} }

// String declares a STRING column.
func String(name string) Field { return Field{name: name, sqlType: "STRING"} }

// Bytes declares a BYTES column, which is Base64 in JSON and CSV.
func Bytes(name string) Field { return Field{name: name, sqlType: "BYTES"} }

// Date declares a DATE column.
func Date(name string) Field { return Field{name: name, sqlType: "DATE"} }

// Time declares a TIME(0) column: a time of day, in seconds.
func Time(name string) Field { return Field{name: name, sqlType: "TIME(0)"} }

// Timestamp declares a TIMESTAMP(3) column: a time in milliseconds, with no zone.
func Timestamp(name string) Field { return Field{name: name, sqlType: "TIMESTAMP(3)"} }

// TimestampLTZ declares a TIMESTAMP_LTZ(3) column: an instant in milliseconds, which a pipeline shows in UTC.
func TimestampLTZ(name string) Field { return Field{name: name, sqlType: "TIMESTAMP_LTZ(3)"} }

// Precision returns a [Time], [Timestamp] or [TimestampLTZ] with this many digits of a second's fraction.
func (f Field) Precision(digits int) Field {
	kind, _, _ := strings.Cut(f.sqlType, "(")
	switch {
	case !strings.HasPrefix(kind, "TIME"):
		f.problem = fmt.Sprintf("Precision is for times, and %q is %s", f.name, f.sqlType)
	case digits < 0 || digits > maxFraction:
		f.problem = fmt.Sprintf("the precision of %q must be from 0 to %d, not %d", f.name, maxFraction, digits)
	default:
		f.sqlType = fmt.Sprintf("%s(%d)", kind, digits)
	}
	return f
}

// Decimal declares a DECIMAL column: an exact number of precision digits, scale of them after the point.
func Decimal(name string, precision, scale int) Field {
	f := Field{name: name, sqlType: fmt.Sprintf("DECIMAL(%d, %d)", precision, scale)}
	switch {
	case precision < 1 || precision > maxPrecision:
		f.problem = fmt.Sprintf("the precision of %q must be from 1 to %d, not %d", name, maxPrecision, precision)
	case scale < 0 || scale > precision:
		f.problem = fmt.Sprintf("the scale of %q must be from 0 to its precision, %d, not %d", name, precision, scale)
	}
	return f
}

// Row declares a column of named fields. An expression reads one as column.field.
func Row(name string, fields ...Field) Field {
	return nested("ROW", name, fields, func(f Field) string { return quoteName(f.name) + " " + f.sqlType })
}

// Array declares a column of elements of one type, such as Array("tags", String("")). The element's name is
// not used. An expression reads the first as column[1].
func Array(name string, element Field) Field {
	return nested("ARRAY", name, []Field{element}, typeOf)
}

// Map declares a column that maps keys to values, such as Map("sizes", String(""), Int("")). Their names are
// not used. An expression reads a value as column['key'].
func Map(name string, key, value Field) Field {
	return nested("MAP", name, []Field{key, value}, typeOf)
}

func typeOf(f Field) string { return f.sqlType }

func nested(kind, name string, parts []Field, spell func(Field) string) Field {
	whole := Field{name: name}
	if len(parts) == 0 {
		whole.problem = fmt.Sprintf("the row %q must have at least one field", name)
	}
	var spelled []string
	for _, part := range parts {
		spelled = append(spelled, spell(part))
		if part.problem != "" {
			whole.problem = fmt.Sprintf("in %q, %s", name, part.problem)
		}
	}
	whole.sqlType = kind + "<" + strings.Join(spelled, ", ") + ">"
	return whole
}
