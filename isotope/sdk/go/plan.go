// Lists a pipeline's steps as the JSON plan of docs/plan-format.md.

package isotope

import (
	"bytes"
	"encoding/json"
	"fmt"
)

const planFormat = 1

type plan struct {
	Format      int             `json:"format"`
	Name        string          `json:"name,omitempty"`
	Parallelism int             `json:"parallelism,omitempty"`
	Checkpoint  *planCheckpoint `json:"checkpoint,omitempty"`
	Params      []planParam     `json:"params"`
	Nodes       []node          `json:"nodes"`
	Locations   []string        `json:"locations"`
}

// A node has the properties of every kind, in an order that agrees with each kind's own.
type node struct {
	Kind             string         `json:"kind"`
	Inputs           []int          `json:"inputs,omitempty"`
	Path             string         `json:"path,omitempty"`
	Topic            string         `json:"topic,omitempty"`
	BootstrapServers string         `json:"bootstrapServers,omitempty"`
	Format           string         `json:"format,omitempty"`
	FormatOptions    []planParam    `json:"formatOptions,omitempty"`
	Schema           []planField    `json:"schema,omitempty"`
	Watermark        *planWatermark `json:"watermark,omitempty"`
	PrimaryKey       []string       `json:"primaryKey,omitempty"`
	StartupMode      string         `json:"startupMode,omitempty"`
	StartupTimestamp *int64         `json:"startupTimestamp,omitempty"`
	ConsumerGroup    string         `json:"consumerGroup,omitempty"`
	Bounded          *bool          `json:"bounded,omitempty"`
	KeyField         string         `json:"keyField,omitempty"`
	KeyBy            []string       `json:"keyBy,omitempty"`
	KeyFormat        string         `json:"keyFormat,omitempty"`
	Condition        string         `json:"condition,omitempty"`
	GroupBy          []string       `json:"groupBy,omitempty"`
	Select           []Column       `json:"select,omitempty"`
	Size             string         `json:"size,omitempty"`
	Slide            string         `json:"slide,omitempty"`
	Gap              string         `json:"gap,omitempty"`
	On               string         `json:"on,omitempty"`
	Type             string         `json:"type,omitempty"`
	StateTTL         string         `json:"stateTtl,omitempty"`
	Interval         *planInterval  `json:"interval,omitempty"`
	PartitionBy      []string       `json:"partitionBy,omitempty"`
	OrderBy          []planSortKey  `json:"orderBy,omitempty"`
	N                int            `json:"n,omitempty"`
	Ties             bool           `json:"ties,omitempty"`
	Key              []string       `json:"key,omitempty"`
	Order            string         `json:"order,omitempty"`
	Keep             string         `json:"keep,omitempty"`
}

type (
	planCheckpoint struct {
		Interval string `json:"interval"`
		Mode     string `json:"mode"`
	}
	planParam struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}
	planField struct {
		Name string `json:"name"`
		Type string `json:"type"`
	}
	planWatermark struct {
		Column      string `json:"column"`
		Expression  string `json:"expression"`
		IdleTimeout string `json:"idleTimeout,omitempty"`
	}
	planInterval struct {
		From string `json:"from"`
		To   string `json:"to"`
	}
	planSortKey struct {
		Column    string `json:"column"`
		Direction string `json:"direction"`
	}
)

// Plan returns the pipeline as JSON, which `isotope run` takes as a file. It needs no engine, so columns and
// types are not yet checked: [Pipeline.Check] does that.
func (p *Pipeline) Plan() ([]byte, error) {
	if err := p.checkComplete(); err != nil {
		return nil, err
	}
	out := plan{Format: planFormat, Name: p.Name, Parallelism: p.Parallelism, Params: []planParam{}}
	if p.Checkpoint != 0 {
		out.Checkpoint = &planCheckpoint{formatDuration(p.Checkpoint), "exactly-once"}
	}
	for _, name := range sortedKeys(p.paramsRead) {
		out.Params = append(out.Params, planParam{name, p.paramsRead[name]})
	}
	positions := map[*step]int{}
	for _, sink := range p.sinks {
		out.list(sink, positions)
	}

	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(out); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}

// checkComplete records nothing, since the pipeline may yet be completed.
func (p *Pipeline) checkComplete() error {
	if p.err != nil {
		return p.err
	}
	for _, s := range p.steps {
		if !s.consumed {
			return s.at.error("<" + s.Kind + ">: its rows reach no sink; use the stream it returns, and end with To")
		}
	}
	switch err := checkPositive(p.Checkpoint); {
	case len(p.steps) == 0:
		return caller().error("<Pipeline>: it is empty; it needs a source and a sink")
	case p.Parallelism < 0:
		return caller().error(fmt.Sprintf("<Pipeline>: Parallelism must be 0 or more, not %d", p.Parallelism))
	case p.Checkpoint != 0 && err != nil:
		return caller().error(fmt.Sprintf("<Pipeline>: Checkpoint %v", err))
	}
	return nil
}

// list follows the order that every SDK does: a step comes after those of its inputs that are not yet
// listed, depth first and in order. It returns the step's position.
func (out *plan) list(s *step, positions map[*step]int) int {
	if position, listed := positions[s]; listed {
		return position
	}
	n := s.node
	for _, input := range s.inputs {
		n.Inputs = append(n.Inputs, out.list(input, positions))
	}
	positions[s] = len(out.Nodes)
	out.Nodes = append(out.Nodes, n)
	out.Locations = append(out.Locations, s.at.String())
	return positions[s]
}
