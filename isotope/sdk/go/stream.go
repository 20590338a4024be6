// Stream, and its steps that work row by row or by window.

package isotope

import "time"

// ProcTime stands for the engine's clock where a window or [Deduplicate] takes a time column.
const ProcTime = "PROCTIME()"

// A Stream is the rows that come out of a step. Streams start at [Pipeline.From].
//
// A method leaves its receiver as it was and returns a new stream. Every stream must lead to a sink.
type Stream struct {
	last *step
}

func (s *Stream) then(kind string, others ...*Stream) *step {
	return s.last.pipeline.add(kind, append([]*Stream{s}, others...)...)
}

// Filter keeps the rows for which a SQL condition is true.
func (s *Stream) Filter(condition string) *Stream {
	next := s.then("Filter")
	next.Condition = next.required("the condition", condition)
	return &Stream{next}
}

// Map replaces each row by these columns.
func (s *Stream) Map(columns ...Column) *Stream {
	next := s.then("Map")
	if len(columns) == 0 {
		next.fail("it needs at least one column")
	}
	next.setSelect(columns)
	return &Stream{next}
}

func (s *step) setSelect(columns []Column) {
	for _, c := range columns {
		s.required("a column's name", c.Name)
		s.required("the expression of "+Ident(c.Name), c.Expression)
		s.Select = append(s.Select, c)
	}
}

// Union merges streams that have the same columns, keeping duplicates.
func (s *Stream) Union(others ...*Stream) *Stream {
	if len(others) == 0 {
		return s
	}
	return &Stream{s.then("Union", others...)}
}

// TumbleWindow puts each row in one of a series of adjoining windows, by the time in the column on, or by
// [ProcTime]. It adds the columns window_start and window_end.
func (s *Stream) TumbleWindow(size time.Duration, on string) *Stream {
	next := s.window("TumbleWindow", on)
	next.Size = next.duration("the size", size)
	return &Stream{next}
}

// SlideWindow is like [Stream.TumbleWindow], but a window starts every slide, and a row is in each that
// covers it.
func (s *Stream) SlideWindow(size, slide time.Duration, on string) *Stream {
	next := s.window("SlideWindow", on)
	next.Size = next.duration("the size", size)
	next.Slide = next.duration("the slide", slide)
	return &Stream{next}
}

// SessionWindow puts rows in one window until a pause longer than gap. An aggregate must follow, and each
// of its groups has sessions of its own.
func (s *Stream) SessionWindow(gap time.Duration, on string) *Stream {
	next := s.window("SessionWindow", on)
	next.Gap = next.duration("the gap", gap)
	return &Stream{next}
}

func (s *Stream) window(kind, on string) *step {
	next := s.then(kind)
	next.On = next.required("the time column", on)
	return next
}

// Groups is a stream that has been split by key, and awaits [Groups.Aggregate].
type Groups struct {
	input *Stream
	keys  []string
}

// GroupBy splits the stream by the values of these columns.
func (s *Stream) GroupBy(columns ...string) *Groups {
	return &Groups{s, append([]string(nil), columns...)}
}

// Aggregate makes one row of each group. Its columns are window_start and window_end (after a window), the
// keys, and then these: expressions over COUNT, COUNT DISTINCT, SUM, MIN, MAX and AVG. With no columns, it
// gives the distinct keys.
func (g *Groups) Aggregate(columns ...Column) *Stream {
	next := g.input.then("Aggregate")
	next.GroupBy = next.names("GroupBy", g.keys)
	next.setSelect(columns)
	return &Stream{next}
}

// Aggregate is [Groups.Aggregate] with one group: the whole stream, or each whole window.
func (s *Stream) Aggregate(columns ...Column) *Stream {
	return s.GroupBy().Aggregate(columns...)
}
