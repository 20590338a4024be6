// Parameters: values from outside that a pipeline reads by name, and that its plan records.

package isotope

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Params maps the names of parameters to their values. As a [flag.Value], it gives a program the
// --set NAME=VALUE option of the isotope command.
type Params map[string]string

// Set takes one NAME=VALUE.
func (p *Params) Set(setting string) error {
	name, value, ok := strings.Cut(setting, "=")
	if !ok || name == "" {
		return errors.New("expected NAME=VALUE")
	}
	if *p == nil {
		*p = Params{}
	}
	(*p)[name] = value
	return nil
}

// String lists the settings by name.
func (p Params) String() string {
	var settings []string
	for _, name := range sortedKeys(p) {
		settings = append(settings, name+"="+p[name])
	}
	return strings.Join(settings, " ")
}

func sortedKeys(m map[string]string) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	return keys
}

// Param returns the value of a parameter in p.Params, or else fallback.
func (p *Pipeline) Param(name, fallback string) string {
	value, given := p.Params[name]
	if !given {
		value = fallback
	}
	earlier, read := p.paramsRead[name]
	switch {
	case name == "" || strings.Contains(name, "="):
		p.fail(caller(), fmt.Sprintf(`a parameter's name must be text without "=", not %q`, name))
	case !utf8.ValidString(name) || !utf8.ValidString(value):
		p.failParam(name, "is not UTF-8: %q", value)
	case read && earlier != value:
		p.failParam(name, "has two defaults: %q and %q", earlier, value)
	}
	if p.paramsRead == nil {
		p.paramsRead = map[string]string{}
	}
	p.paramsRead[name] = value
	return value
}

func (p *Pipeline) failParam(name, format string, args ...any) {
	p.fail(caller(), fmt.Sprintf("parameter %q ", name)+fmt.Sprintf(format, args...))
}

// RequiredParam is like [Pipeline.Param], but it is a mistake if the parameter is not given.
func (p *Pipeline) RequiredParam(name string) string {
	if _, given := p.Params[name]; !given {
		p.failParam(name, "has no default, and was not given")
	}
	return p.Param(name, "")
}

func typedParam[T any](p *Pipeline, name string, fallback T, spelled, expected string,
	parse func(string) (T, error)) T {
	text := p.Param(name, spelled)
	value, err := parse(text)
	if err != nil {
		p.failParam(name, "must be %s, not %q", expected, text)
		return fallback
	}
	return value
}

// IntParam is like [Pipeline.Param], for a whole number.
func (p *Pipeline) IntParam(name string, fallback int) int {
	return typedParam(p, name, fallback, strconv.Itoa(fallback), "a whole number", func(text string) (int, error) {
		return strconv.Atoi(ungroup(text))
	})
}

// FloatParam is like [Pipeline.Param], for a finite number.
func (p *Pipeline) FloatParam(name string, fallback float64) float64 {
	return typedParam(p, name, fallback, strconv.FormatFloat(fallback, 'f', -1, 64), "a number", parseFinite)
}

// BoolParam is like [Pipeline.Param], for true, yes, on or 1, and their opposites.
func (p *Pipeline) BoolParam(name string, fallback bool) bool {
	return typedParam(p, name, fallback, strconv.FormatBool(fallback), "true or false", parseBool)
}

// DurationParam is like [Pipeline.Param], for a duration such as 50ms, 10min, "10 SECOND" or 1m30s.
func (p *Pipeline) DurationParam(name string, fallback time.Duration) time.Duration {
	return typedParam(p, name, fallback, formatDuration(fallback), "a duration such as 10s", parseDuration)
}

// UnusedParams returns the names in p.Params that the pipeline has not read, which are often misspellings.
// [Pipeline.Run] warns of them.
func (p *Pipeline) UnusedParams() []string {
	var unused []string
	for _, name := range sortedKeys(p.Params) {
		if _, read := p.paramsRead[name]; !read {
			unused = append(unused, name)
		}
	}
	return unused
}

var groupedDigits = regexp.MustCompile(`\d+(_\d+)+`)

// ungroup turns 1_000 into 1000.
func ungroup(text string) string {
	return groupedDigits.ReplaceAllStringFunc(text, func(digits string) string {
		return strings.ReplaceAll(digits, "_", "")
	})
}

func parseFinite(text string) (float64, error) {
	number, err := strconv.ParseFloat(ungroup(text), 64)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, strconv.ErrRange
	}
	return number, err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, strconv.ErrSyntax
}
