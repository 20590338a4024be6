// Finds the isotope command, runs it as a child process, and stops it.

package isotope

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

const defaultStopTimeout = 30 * time.Second

// An Engine says how to start the isotope command. Its zero value suits most programs.
type Engine struct {
	// Path is the command. By default it is $ISOTOPE_BIN, or else the isotope beside the running program, or
	// else the one in $PATH.
	Path string

	// StateDir holds checkpoints. A run resumes from the one that is there.
	StateDir string

	// KafkaConfig is a file of librdkafka properties for every client, such as those of SASL and TLS.
	KafkaConfig string

	// Digest asks for [Stats.Digest]. Discard computes the results but writes none.
	Digest, Discard bool

	// Flags are further options of `isotope run`, such as "--batch-bytes=4096".
	Flags []string

	// Stdout gets the rows of a [ConsoleSink], and Stderr gets warnings, such as of late rows.
	// They are os.Stdout and os.Stderr by default, and are written to from different goroutines.
	Stdout, Stderr io.Writer

	// StopTimeout is how long the engine has to stop, once its context is done, before it is killed.
	// It is 30 seconds by default.
	StopTimeout time.Duration
}

func (e *Engine) stdout() io.Writer {
	if e.Stdout == nil {
		return os.Stdout
	}
	return e.Stdout
}

func (e *Engine) stderr() io.Writer {
	if e.Stderr == nil {
		return os.Stderr
	}
	return e.Stderr
}

func (e *Engine) runFlags() []string {
	var flags []string
	if e.StateDir != "" {
		flags = append(flags, "--state-dir="+e.StateDir)
	}
	if e.KafkaConfig != "" {
		flags = append(flags, "--kafka-config="+e.KafkaConfig)
	}
	if e.Digest {
		flags = append(flags, "--digest")
	}
	if e.Discard {
		flags = append(flags, "--discard")
	}
	return append(flags, e.Flags...)
}

func (e *Engine) program() string {
	if e.Path != "" {
		return e.Path
	}
	if path := os.Getenv("ISOTOPE_BIN"); path != "" {
		return path
	}
	if self, err := os.Executable(); err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), "isotope")); err == nil && beside != self {
			return beside
		}
	}
	return "isotope"
}

// execute returns only once the process has ended.
func (e *Engine) execute(ctx context.Context, args []string, stdout io.Writer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	messages := &messageFilter{warnings: e.stderr()}
	output := &watchedWriter{to: stdout}
	cmd := exec.Command(e.program(), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, output, messages
	if file, ok := stdout.(*os.File); ok {
		cmd.Stdout = file
	}
	cmd.SysProcAttr = endWithParent()

	// Linux takes the starting thread for the parent, so that thread must last as long as the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("isotope: cannot start the engine; put it in PATH, or name it in ISOTOPE_BIN: %w", err)
	}
	ended := make(chan struct{})
	go e.stopWhenDone(ctx, cmd.Process, ended)
	err := cmd.Wait()
	close(ended)

	var exit *exec.ExitError
	switch {
	case output.err != nil:
		return fmt.Errorf("isotope: cannot write to Engine.Stdout: %w", output.err)
	case !errors.As(err, &exit):
		return err
	case !exit.Exited() && ctx.Err() != nil:
		return ctx.Err()
	}
	return &EngineError{ExitCode: exit.ExitCode(), Message: messages.complaint(exit)}
}

// stopWhenDone ignores errors: a signal fails only if the process has already ended.
func (e *Engine) stopWhenDone(ctx context.Context, process *os.Process, ended <-chan struct{}) {
	select {
	case <-ended:
		return
	case <-ctx.Done():
		_ = process.Signal(syscall.SIGTERM)
	}
	timeout := e.StopTimeout
	if timeout <= 0 {
		timeout = defaultStopTimeout
	}
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-ended:
	case <-timer.C:
		_ = process.Kill()
	}
}
