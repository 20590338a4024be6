// The errors that the package returns, and how they find the user's line.

package isotope

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
)

// An Error is a fault in one step of a pipeline, whether the builder or the engine found it.
type Error struct {
	File    string // relative to the working folder, if the file is under it
	Line    int
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// An EngineError is a failure of the engine that belongs to no one step, such as a malformed input line.
type EngineError struct {
	ExitCode int // 2 for bad input; -1 if a signal ended the engine
	Message  string
}

func (e *EngineError) Error() string {
	return "isotope: " + e.Message
}

// ErrStopped means that a signal from outside stopped the engine before the end of its input.
var ErrStopped = errors.New("isotope: stopped before the end of the input")

// A place is a line of the user's code.
type place struct {
	file string
	line int
}

func (p place) String() string {
	return fmt.Sprintf("%s:%d", p.file, p.line)
}

func (p place) error(message string) *Error {
	return &Error{File: p.file, Line: p.line, Message: message}
}

var ownFunctions = reflect.TypeOf(place{}).PkgPath() + "."

// caller finds the innermost call that is outside this package.
func caller() place {
	var counters [16]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, ownFunctions) {
			return place{shorten(frame.File), frame.Line}
		}
	}
}

func shorten(file string) string {
	folder, err := os.Getwd()
	if err != nil {
		return file
	}
	return strings.TrimPrefix(file, filepath.ToSlash(folder)+"/")
}
