// Pipeline: the settings, and the steps that have been added so far.

package isotope

import "time"

// A Pipeline is a graph of streams, from sources to sinks. Its zero value is empty and ready to use.
//
// Build a pipeline on one goroutine, and do not copy it. Once built, it may be run any number of times.
type Pipeline struct {
	Name string

	// Parallelism is the number of threads. Zero means one for each core.
	Parallelism int

	// Checkpoint is the time between exactly-once checkpoints, which are taken if Engine.StateDir is set.
	// Zero leaves it to the engine.
	Checkpoint time.Duration

	// Params holds what [Pipeline.Param] and its like return in place of their defaults.
	Params Params

	// Engine says how Run, Check and Explain start the engine. It is no part of the plan.
	Engine Engine

	steps, sinks []*step
	paramsRead   map[string]string
	err          error
}

// New returns an empty pipeline.
func New(name string) *Pipeline {
	return &Pipeline{Name: name}
}

// Err returns the first mistake made in building the pipeline, as an [*Error], or nil.
func (p *Pipeline) Err() error {
	return p.err
}

// fail keeps only the first mistake, since later ones often follow from it.
func (p *Pipeline) fail(at place, message string) {
	if p.err == nil {
		p.err = at.error(message)
	}
}

// A step is a node of the plan while it is being built.
type step struct {
	node
	pipeline *Pipeline
	at       place
	inputs   []*step
	consumed bool // another step reads it, or it is a sink
}

// add starts a step at the user's current line.
func (p *Pipeline) add(kind string, inputs ...*Stream) *step {
	s := &step{node: node{Kind: kind}, pipeline: p, at: caller()}
	for _, input := range inputs {
		switch {
		case input == nil || input.last == nil:
			s.fail("an input is not a stream; streams start at Pipeline.From")
		case input.last.pipeline != p:
			s.fail("the stream made at %s belongs to another pipeline", input.last.at)
		default:
			input.last.consumed = true
			s.inputs = append(s.inputs, input.last)
		}
	}
	p.steps = append(p.steps, s)
	return s
}
