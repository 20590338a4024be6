// The writers that take the engine's standard output and standard error.

package isotope

import (
	"bytes"
	"io"
	"os/exec"
	"strings"
)

const (
	messagePrefix = "isotope: "
	warningPrefix = messagePrefix + "warning: "
	linesKept     = 20
)

// A messageFilter passes warnings on as they come, and keeps the last of the other lines to explain a failure.
type messageFilter struct {
	warnings io.Writer
	partial  []byte
	kept     []string
}

func (m *messageFilter) Write(data []byte) (int, error) {
	m.partial = append(m.partial, data...)
	for {
		line, rest, whole := bytes.Cut(m.partial, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		m.partial = rest
		m.take(string(line))
	}
}

func (m *messageFilter) take(line string) {
	if strings.HasPrefix(line, warningPrefix) {
		// A warning that cannot be shown is no reason to end the run.
		_, _ = io.WriteString(m.warnings, line+"\n")
		return
	}
	if len(m.kept) == linesKept {
		m.kept = m.kept[1:]
	}
	m.kept = append(m.kept, strings.TrimPrefix(line, messagePrefix))
}

// complaint is what the engine said, and how it ended if that was by a signal or in silence.
func (m *messageFilter) complaint(exit *exec.ExitError) string {
	said := strings.TrimSpace(strings.Join(m.kept, "\n") + "\n" + string(m.partial))
	if said != "" && exit.Exited() {
		return said
	}
	return strings.TrimSpace("the engine ended with " + exit.String() + "\n" + said)
}

// A watchedWriter remembers its failure, which os/exec would hide behind the engine's broken pipe.
type watchedWriter struct {
	to  io.Writer
	err error
}

func (w *watchedWriter) Write(data []byte) (n int, err error) {
	n, w.err = w.to.Write(data)
	return n, w.err
}
