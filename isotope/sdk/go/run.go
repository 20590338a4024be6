// What a pipeline can ask of the engine, and the figures of a run.

package isotope

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Stats are the figures of one run.
type Stats struct {
	RowsIn      int64 `json:"rows_in"`
	RowsOut     int64 `json:"rows_out"`
	Retractions int64 `json:"retractions"`
	LateRows    int64 `json:"late_rows"` // rows that came after the watermark, and were left out

	Elapsed         time.Duration `json:"-"`
	CPU             time.Duration `json:"-"`
	Threads         int           `json:"threads"`
	PeakMemoryBytes int64         `json:"peak_memory_bytes"` // by the engine's own count

	Checkpoints int64  `json:"checkpoints"`
	Restored    bool   `json:"restored"` // the run resumed from a checkpoint
	Stopped     bool   `json:"stopped"`  // the run ended before its input did
	Digest      string `json:"digest"`   // of the results, in any order, if Engine.Digest is set
}

// Run starts the engine, and waits until the input ends or ctx is done.
//
// When ctx is done, the engine takes a last checkpoint if it has an [Engine.StateDir], and stops. Run then
// returns the figures so far and the context's error. The engine never outlives the call.
//
// A fault in a step is an [*Error], and any other failure of the engine is an [*EngineError].
func (p *Pipeline) Run(ctx context.Context) (Stats, error) {
	var stats Stats
	err := p.withPlan(func(folder string) error {
		for _, name := range p.UnusedParams() {
			fmt.Fprintf(p.Engine.stderr(), "%sthe pipeline never reads the parameter %q\n", warningPrefix, name)
		}
		statsPath := filepath.Join(folder, "stats.json")
		flags := append(p.Engine.runFlags(), "--stats="+statsPath)
		failure := p.call(ctx, "run", folder, flags, p.Engine.stdout())

		// The engine writes its figures last, and only if the run ended in good order.
		var err error
		switch stats, err = readStats(statsPath); {
		case err != nil && failure != nil:
			return failure
		case err != nil:
			return fmt.Errorf("isotope: the engine left no figures: %w", err)
		case stats.Stopped && ctx.Err() != nil:
			return ctx.Err()
		case stats.Stopped:
			return ErrStopped
		}
		return failure
	})
	return stats, err
}

// Check has the engine check the pipeline's columns and types, without reading any input.
func (p *Pipeline) Check(ctx context.Context) error {
	_, err := p.ask(ctx, "check")
	return err
}

// Explain returns the engine's account of the pipeline's operators, their columns, and what frees their state.
func (p *Pipeline) Explain(ctx context.Context) (string, error) {
	return p.ask(ctx, "explain")
}

func (p *Pipeline) ask(ctx context.Context, command string) (string, error) {
	var answer strings.Builder
	err := p.withPlan(func(folder string) error { return p.call(ctx, command, folder, nil, &answer) })
	if err != nil {
		return "", err
	}
	return answer.String(), nil
}

const planFile = "plan.json"

// withPlan keeps the plan in a private folder while use runs.
func (p *Pipeline) withPlan(use func(folder string) error) error {
	plan, err := p.Plan()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "isotope-")
	if err != nil {
		return fmt.Errorf("isotope: %w", err)
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, planFile), plan, 0o600); err != nil {
		return fmt.Errorf("isotope: %w", err)
	}
	return use(folder)
}

// call runs a command on the plan in folder. A complaint about a step becomes that step's Error.
func (p *Pipeline) call(ctx context.Context, command, folder string, flags []string, stdout io.Writer) error {
	path := filepath.Join(folder, planFile)
	err := p.Engine.execute(ctx, append([]string{command, path}, flags...), stdout)
	var failure *EngineError
	if !errors.As(err, &failure) {
		return err
	}
	failure.Message = strings.TrimPrefix(failure.Message, path+": ")
	for _, s := range p.steps {
		if rest := strings.TrimPrefix(failure.Message, s.at.String()+": "); rest != failure.Message {
			return s.at.error(rest)
		}
	}
	return failure
}

func readStats(path string) (Stats, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Stats{}, err
	}
	var report struct {
		Stats
		ElapsedMillis float64 `json:"elapsed_ms"`
		CPUSeconds    float64 `json:"cpu_seconds"`
	}
	if err := json.Unmarshal(text, &report); err != nil {
		return Stats{}, err
	}
	report.Elapsed = time.Duration(report.ElapsedMillis * float64(time.Millisecond))
	report.CPU = time.Duration(report.CPUSeconds * float64(time.Second))
	return report.Stats, nil
}
