// The steps that keep some of each key's rows.

package isotope

// A SortKey is a column and a direction. [Asc] and [Desc] make one.
type SortKey struct {
	column, direction string
}

// Asc puts a column's smallest value first.
func Asc(column string) SortKey { return SortKey{column, "ASC"} }

// Desc puts a column's largest value first.
func Desc(column string) SortKey { return SortKey{column, "DESC"} }

// A TopN describes [Stream.TopN].
type TopN struct {
	PartitionBy []string  // with none, all rows are ranked together
	OrderBy     []SortKey // most significant first
	N           int
	Ties        bool // also keep rows that tie with the last, as RANK does
}

// TopN keeps the first N rows of each partition.
func (s *Stream) TopN(top TopN) *Stream {
	next := s.then("TopN")
	next.PartitionBy = next.names("PartitionBy", top.PartitionBy)
	if len(top.OrderBy) == 0 {
		next.fail("OrderBy must not be empty")
	}
	for _, key := range top.OrderBy {
		column := next.required("a column name in OrderBy", key.column)
		next.OrderBy = append(next.OrderBy, planSortKey{column, key.direction})
	}
	if top.N < 1 {
		next.fail("N must be above 0, not %d", top.N)
	}
	next.N, next.Ties = top.N, top.Ties
	return &Stream{next}
}

// Keep says which of a key's rows [Stream.Deduplicate] keeps.
type Keep string

// The rows that can be kept.
const (
	KeepFirst Keep = "first"
	KeepLast  Keep = "last"
)

// A Deduplicate describes [Stream.Deduplicate].
type Deduplicate struct {
	Key   []string
	Order string // a column, or by default ProcTime: the order of arrival
	Keep  Keep   // KeepFirst by default
}

// Deduplicate keeps one row for each key.
func (s *Stream) Deduplicate(d Deduplicate) *Stream {
	next := s.then("Deduplicate")
	if len(d.Key) == 0 {
		next.fail("Key must not be empty")
	}
	next.Key = next.names("Key", d.Key)
	next.Order = next.optional("Order", d.Order)
	next.Keep = choice(next, "Keep", d.Keep, KeepFirst, KeepLast)
	return &Stream{next}
}
