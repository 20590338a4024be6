// A step's checks, each of which takes a value as the user wrote it and returns it as the plan has it.

package isotope

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

func (s *step) fail(format string, args ...any) {
	s.pipeline.fail(s.at, "<"+s.Kind+">: "+fmt.Sprintf(format, args...))
}

// optional refuses what encoding/json would alter without a word.
func (s *step) optional(what, value string) string {
	if !utf8.ValidString(value) {
		s.fail("%s is not UTF-8: %q", what, value)
	}
	return value
}

func (s *step) required(what, value string) string {
	if strings.TrimSpace(value) == "" {
		s.fail("%s must not be empty", what)
	}
	return s.optional(what, value)
}

// names returns a copy, so that the user may go on to change the slice.
func (s *step) names(what string, columns []string) []string {
	var names []string
	for _, column := range columns {
		names = append(names, s.required("a column name in "+what, column))
	}
	return names
}

func (s *step) duration(what string, d time.Duration) string {
	if err := checkPositive(d); err != nil {
		s.fail("%s %v", what, err)
	}
	return formatDuration(d)
}

// optionalDuration leaves zero out of the plan.
func (s *step) optionalDuration(what string, d time.Duration) string {
	if d == 0 {
		return ""
	}
	return s.duration(what, d)
}

// choice allows the empty value, which leaves the default to the engine.
func choice[T ~string](s *step, what string, value T, choices ...T) string {
	for _, known := range choices {
		if value == known || value == "" {
			return string(value)
		}
	}
	s.fail("%s must be one of %q, not %q", what, choices, value)
	return ""
}
