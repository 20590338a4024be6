// Package isotope builds stream pipelines and runs them on the Isotope engine.
//
// A [Pipeline] reads a [Source] to make a [Stream]. Each method of a stream makes another, and
// [Stream.To] ends one in a [Sink]:
//
//	p := isotope.New("slow-pages")
//	p.From(isotope.FileSource{Path: "clicks.jsonl", Schema: click}).
//		Filter("ms > 200").
//		TumbleWindow(10*time.Second, "at").
//		GroupBy("page").
//		Aggregate(isotope.Expr("COUNT(*)").As("hits")).
//		To(isotope.FileSink{Path: "slow.jsonl"})
//	stats, err := p.Run(ctx)
//
// Expressions are SQL, with Flink SQL's types, null rules and rounding. A stream that is used twice is
// computed once.
//
// # Errors
//
// No step returns an error or panics on a bad value. The pipeline keeps its first mistake, and
// [Pipeline.Err], [Pipeline.Plan], [Pipeline.Check] and [Pipeline.Run] return it as an [*Error] that has
// the file and line of the step. The engine checks columns and types, and its findings come back the same
// way.
//
// # The engine
//
// The package is pure Go. It writes the same JSON plan as the TSX SDK, and starts the isotope command to
// run it; [Engine] says where that is looked for.
package isotope
