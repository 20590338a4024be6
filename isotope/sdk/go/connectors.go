// Sources and sinks.

package isotope

import "time"

// A Source is a [FileSource] or a [KafkaSource].
type Source interface {
	addSource(p *Pipeline) *step
}

// A Sink is a [FileSink], a [ConsoleSink] or a [KafkaSink].
//
// When a result changes, a sink gets the old row again as a retraction, which its [Format] spells.
type Sink interface {
	addSink(input *Stream) *step
}

// From starts a stream at a source.
func (p *Pipeline) From(source Source) *Stream {
	if source == nil {
		s := p.add("Source")
		s.fail("it is nil")
		return &Stream{s}
	}
	return &Stream{source.addSource(p)}
}

// To writes the stream to a sink. The stream may still feed other steps and other sinks.
// To write several streams to one sink, merge them with [Stream.Union].
func (s *Stream) To(sink Sink) {
	if sink == nil {
		s.then("Sink").fail("it is nil")
		return
	}
	added := sink.addSink(s)
	added.consumed = true
	added.pipeline.sinks = append(added.pipeline.sinks, added)
}

// A FileSource reads files.
type FileSource struct {
	Path          string // a file, or a folder whose files are the partitions
	Schema        Schema
	Format        Format // JSON by default
	FormatOptions FormatOptions
	PrimaryKey    []string // the columns that tell the rows apart, as the right side of a TemporalJoin needs
}

func (f FileSource) addSource(p *Pipeline) *step {
	s := p.add("FileSource")
	s.Path = s.required("Path", f.Path)
	s.setFormat(f.Format, f.FormatOptions)
	s.setSourceSchema(f.Schema)
	s.PrimaryKey = s.names("PrimaryKey", f.PrimaryKey)
	return s
}

// A StartupMode says where a [KafkaSource] starts when there is no checkpoint.
type StartupMode string

// The startup modes.
const (
	EarliestOffset StartupMode = "earliest-offset"
	LatestOffset   StartupMode = "latest-offset"
	GroupOffsets   StartupMode = "group-offsets" // needs a ConsumerGroup
	FromTimestamp  StartupMode = "timestamp"     // needs a StartupTimestamp
)

// A KafkaSource reads a topic.
type KafkaSource struct {
	Topic            string
	BootstrapServers string // HOST:PORT, or several with commas between them
	Schema           Schema
	StartupMode      StartupMode // EarliestOffset by default
	ConsumerGroup    string
	Bounded          bool // stop at the topic's end as it is when the run starts
	StartupTimestamp time.Time
	KeyField         string // a STRING column that gets the message's key, as plain text
	Format           Format // JSON by default
	FormatOptions    FormatOptions
	PrimaryKey       []string // the columns that tell the rows apart, as the right side of a TemporalJoin needs
}

func (k KafkaSource) addSource(p *Pipeline) *step {
	s := p.add("KafkaSource")
	s.setTopic(k.Topic, k.BootstrapServers)
	s.setFormat(k.Format, k.FormatOptions)
	s.setSourceSchema(k.Schema)
	s.PrimaryKey = s.names("PrimaryKey", k.PrimaryKey)
	s.StartupMode = choice(s, "StartupMode", k.StartupMode, EarliestOffset, LatestOffset, GroupOffsets, FromTimestamp)
	if millis := k.StartupTimestamp.UnixMilli(); !k.StartupTimestamp.IsZero() {
		s.StartupTimestamp = &millis
	}
	s.ConsumerGroup = s.optional("ConsumerGroup", k.ConsumerGroup)
	s.Bounded = &k.Bounded
	s.KeyField = s.optional("KeyField", k.KeyField)
	return s
}

func (s *step) setTopic(topic, servers string) {
	s.Topic = s.required("Topic", topic)
	s.BootstrapServers = s.optional("BootstrapServers", servers)
}

// A FileSink writes rows to a file as results come. An earlier run's finished file is replaced only at the end
// of the input.
type FileSink struct {
	Path          string
	Schema        Schema // if given, only these columns are written, cast to these types
	Format        Format // JSON by default
	FormatOptions FormatOptions
}

func (f FileSink) addSink(input *Stream) *step {
	s := input.then("FileSink")
	s.Path = s.required("Path", f.Path)
	s.setFormat(f.Format, f.FormatOptions)
	s.setColumns(f.Schema)
	return s
}

// A ConsoleSink writes rows to [Engine.Stdout].
type ConsoleSink struct {
	Schema        Schema // if given, only these columns are written, cast to these types
	Format        Format // JSON by default
	FormatOptions FormatOptions
}

func (c ConsoleSink) addSink(input *Stream) *step {
	s := input.then("ConsoleSink")
	s.setFormat(c.Format, c.FormatOptions)
	s.setColumns(c.Schema)
	return s
}

// A KafkaSink writes messages to a topic.
type KafkaSink struct {
	Topic            string
	BootstrapServers string   // HOST:PORT, or several with commas between them
	KeyBy            []string // the columns that make a message's key, which is placed as Java's client places it
	KeyFormat        Format   // JSON, the default, makes an object of KeyBy; Raw takes one column as plain text
	Format           Format   // JSON by default
	FormatOptions    FormatOptions
}

func (k KafkaSink) addSink(input *Stream) *step {
	s := input.then("KafkaSink")
	s.setTopic(k.Topic, k.BootstrapServers)
	s.setFormat(k.Format, k.FormatOptions)
	s.KeyBy = s.names("KeyBy", k.KeyBy)
	s.KeyFormat = choice(s, "KeyFormat", k.KeyFormat, JSON, Raw)
	return s
}
