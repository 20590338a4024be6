// The steps that pair the rows of two streams.

package isotope

import "time"

// A JoinType says what becomes of rows with and without a match.
type JoinType string

// The join types.
const (
	InnerJoin JoinType = "inner" // matching pairs
	LeftJoin  JoinType = "left"  // also left rows with no match, padded with nulls
	RightJoin JoinType = "right" // also right rows with no match
	FullJoin  JoinType = "full"  // also rows of either side with no match
	SemiJoin  JoinType = "semi"  // only the left rows that have a match
	AntiJoin  JoinType = "anti"  // only the left rows that have none
)

var everyJoinType = []JoinType{InnerJoin, LeftJoin, RightJoin, FullJoin, SemiJoin, AntiJoin}

// A Join describes [Stream.Join].
type Join struct {
	On       string        // a SQL condition, in which columns are left.x and right.x
	Type     JoinType      // InnerJoin by default
	StateTTL time.Duration // how long a row is kept for matching; zero sets no limit
}

// Join pairs the rows of s, the left side, with those of right. It outputs the left columns, then the right.
func (s *Stream) Join(right *Stream, join Join) *Stream {
	next := s.join("Join", right, join.On, join.Type, everyJoinType...)
	next.StateTTL = next.optionalDuration("StateTTL", join.StateTTL)
	return &Stream{next}
}

// An IntervalJoin describes [Stream.IntervalJoin].
type IntervalJoin struct {
	On       string   // a SQL condition, in which columns are left.x and right.x
	Type     JoinType // InnerJoin by default
	From, To Bound    // inclusive limits on the right row's event time
}

// IntervalJoin is like [Stream.Join], but pairs only rows that are close in event time, and frees each once
// the watermark has passed its interval.
func (s *Stream) IntervalJoin(right *Stream, join IntervalJoin) *Stream {
	next := s.join("IntervalJoin", right, join.On, join.Type, everyJoinType...)
	next.Interval = &planInterval{next.bound("From", join.From), next.bound("To", join.To)}
	return &Stream{next}
}

// A TemporalJoin describes [Stream.TemporalJoin].
type TemporalJoin struct {
	On   string   // a SQL condition that equates each column of the right side's key to a value of the left row
	Type JoinType // InnerJoin, the default, or LeftJoin
}

// TemporalJoin pairs each row of s with the version of a key in right that held at the row's event time,
// which it keeps. The versions are those of a source with a PrimaryKey and a watermark, or of a
// [Stream.Deduplicate] that keeps the last row by event time.
func (s *Stream) TemporalJoin(right *Stream, join TemporalJoin) *Stream {
	return &Stream{s.join("TemporalJoin", right, join.On, join.Type, InnerJoin, LeftJoin)}
}

// A LookupJoin describes [Stream.LookupJoin].
type LookupJoin struct {
	On   string   // a SQL condition, in which columns are left.x and right.x
	Type JoinType // InnerJoin, the default, or LeftJoin
}

// LookupJoin pairs each row of s with the rows of right, which must end and is read in full first. It keeps no
// row of s, and each keeps its event time.
func (s *Stream) LookupJoin(right *Stream, join LookupJoin) *Stream {
	return &Stream{s.join("LookupJoin", right, join.On, join.Type, InnerJoin, LeftJoin)}
}

func (s *Stream) join(kind string, right *Stream, on string, t JoinType, types ...JoinType) *step {
	next := s.then(kind, right)
	next.On = next.required("On", on)
	next.Type = choice(next, "Type", t, types...)
	return next
}

// A Bound is one end of an [IntervalJoin]'s interval. [Offset] and [At] make one.
type Bound struct {
	offset     *time.Duration
	expression string
}

// Offset is the left row's event time plus d, which may be negative.
func Offset(d time.Duration) Bound {
	return Bound{offset: &d}
}

// At is a timestamp expression over the left row, such as "left.expires".
func At(expression string) Bound {
	return Bound{expression: expression}
}

func (s *step) bound(what string, b Bound) string {
	if b == (Bound{}) {
		s.fail("%s is missing; give an Offset(duration) or an At(expression)", what)
	}
	if b.offset == nil {
		return s.required(what, b.expression)
	}
	if err := checkWhole(*b.offset); err != nil {
		s.fail("%s %v", what, err)
	}
	return formatDuration(*b.offset)
}
