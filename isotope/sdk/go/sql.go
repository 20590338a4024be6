// Output columns, and the SQL literals that carry Go values into expressions.

package isotope

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// An Expr is a SQL expression over the columns of a stream.
type Expr string

// As makes an output column of the expression.
func (e Expr) As(name string) Column {
	return Column{Name: name, Expression: string(e)}
}

// A Column is an output of [Stream.Map] or [Stream.Aggregate]. [Col] and [Expr.As] make one.
type Column struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
}

// Col passes a column on unchanged. After a join, Col("left.id") is the left row's id, and is called id.
func Col(name string) Column {
	for _, side := range []string{"left.", "right."} {
		if own := strings.TrimPrefix(name, side); own != name {
			return Column{Name: own, Expression: side + Ident(own)}
		}
	}
	return Column{Name: name, Expression: Ident(name)}
}

var (
	word    = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	keyword = regexp.MustCompile(`(?i)^(null|true|false|case|when|not|distinct|all)$`)
)

// Ident spells a column's name for use in an expression, in backquotes if it needs them.
func Ident(name string) string {
	if word.MatchString(name) && !keyword.MatchString(name) {
		return name
	}
	return quoteName(name)
}

func quoteName(name string) string {
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// Quote spells text as a SQL string literal, so that it stays text whatever it holds.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// Interval spells a duration as a SQL literal, such as INTERVAL '1.5' SECOND.
// What is below a millisecond is dropped.
func Interval(d time.Duration) string {
	seconds := float64(d.Milliseconds()) / 1000
	return "INTERVAL '" + strconv.FormatFloat(seconds, 'f', -1, 64) + "' SECOND"
}
