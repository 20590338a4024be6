// Durations, as plans and parameters spell them.

package isotope

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The first name of a unit is the one that plans use.
var units = []struct {
	length time.Duration
	names  []string
}{
	{24 * time.Hour, []string{"d", "day", "days"}},
	{time.Hour, []string{"h", "hr", "hrs", "hour", "hours"}},
	{time.Minute, []string{"min", "m", "mins", "minute", "minutes"}},
	{time.Second, []string{"s", "sec", "secs", "second", "seconds"}},
	{time.Millisecond, []string{"ms", "milli", "millis", "millisecond", "milliseconds"}},
}

// formatDuration uses the largest unit that divides d, as the TSX SDK does.
func formatDuration(d time.Duration) string {
	for _, unit := range units {
		if d != 0 && d%unit.length == 0 {
			return fmt.Sprintf("%d%s", d/unit.length, unit.names[0])
		}
	}
	return d.String()
}

var amountAndUnit = regexp.MustCompile(`^ *([+-]?\d+(?:\.\d+)?) *([a-z]+) *$`)

// parseDuration reads the engine's spellings, such as "10min" and "10 SECOND", and Go's, such as "1m30s".
func parseDuration(text string) (time.Duration, error) {
	if parts := amountAndUnit.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		for _, unit := range units {
			for _, name := range unit.names {
				if name == parts[2] {
					return multiply(parts[1], unit.length)
				}
			}
		}
	}
	return time.ParseDuration(text)
}

// multiply is exact, where floating point would make 0.29 hours a nanosecond short.
func multiply(amount string, unit time.Duration) (time.Duration, error) {
	nanos, ok := new(big.Rat).SetString(amount)
	if !ok || !nanos.Mul(nanos, big.NewRat(int64(unit), 1)).IsInt() || !nanos.Num().IsInt64() {
		return 0, strconv.ErrRange
	}
	return time.Duration(nanos.Num().Int64()), nil
}

func checkWhole(d time.Duration) error {
	if d%time.Millisecond != 0 {
		return fmt.Errorf("must be whole milliseconds, such as 10 * time.Second, not %v", d)
	}
	return nil
}

func checkPositive(d time.Duration) error {
	if d <= 0 {
		return fmt.Errorf("must be above 0, not %v", d)
	}
	return checkWhole(d)
}
