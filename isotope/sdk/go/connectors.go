// Sources and sinks. All of them read or write JSON.

package isotope

const jsonFormat = "json"

// A Source is a [FileSource] or a [KafkaSource].
type Source interface {
	addSource(p *Pipeline) *step
}

// A Sink is a [FileSink], a [ConsoleSink] or a [KafkaSink].
//
// When a result changes, a sink gets the old row again with "_retract":true as its first key.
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
	added.Format, added.consumed = jsonFormat, true
	added.pipeline.sinks = append(added.pipeline.sinks, added)
}

// A FileSource reads JSON Lines.
type FileSource struct {
	Path   string // a file, or a folder whose files are the partitions
	Schema Schema
}

func (f FileSource) addSource(p *Pipeline) *step {
	s := p.add("FileSource")
	s.Path = s.required("Path", f.Path)
	s.Format = jsonFormat
	s.setSourceSchema(f.Schema)
	return s
}

// A StartupMode says where a [KafkaSource] starts when there is no checkpoint.
type StartupMode string

// The startup modes.
const (
	EarliestOffset StartupMode = "earliest-offset"
	LatestOffset   StartupMode = "latest-offset"
	GroupOffsets   StartupMode = "group-offsets" // needs a ConsumerGroup
)

// A KafkaSource reads JSON messages from a topic.
type KafkaSource struct {
	Topic            string
	BootstrapServers string // HOST:PORT, or several with commas between them
	Schema           Schema
	StartupMode      StartupMode // EarliestOffset by default
	ConsumerGroup    string
	Bounded          bool // stop at the topic's end as it is when the run starts
}

func (k KafkaSource) addSource(p *Pipeline) *step {
	s := p.add("KafkaSource")
	s.setTopic(k.Topic, k.BootstrapServers)
	s.Format = jsonFormat
	s.setSourceSchema(k.Schema)
	s.StartupMode = choice(s, "StartupMode", k.StartupMode, EarliestOffset, LatestOffset, GroupOffsets)
	s.ConsumerGroup = s.optional("ConsumerGroup", k.ConsumerGroup)
	s.Bounded = &k.Bounded
	return s
}

func (s *step) setTopic(topic, servers string) {
	s.Topic = s.required("Topic", topic)
	s.BootstrapServers = s.optional("BootstrapServers", servers)
}

// A FileSink writes JSON Lines to a file as results come. An earlier run's finished file is replaced only at the end
// of the input.
type FileSink struct {
	Path   string
	Schema Schema // if given, only these columns are written, cast to these types
}

func (f FileSink) addSink(input *Stream) *step {
	s := input.then("FileSink")
	s.Path = s.required("Path", f.Path)
	s.setColumns(f.Schema)
	return s
}

// A ConsoleSink writes JSON Lines to [Engine.Stdout].
type ConsoleSink struct {
	Schema Schema // if given, only these columns are written, cast to these types
}

func (c ConsoleSink) addSink(input *Stream) *step {
	s := input.then("ConsoleSink")
	s.setColumns(c.Schema)
	return s
}

// A KafkaSink writes JSON messages to a topic.
type KafkaSink struct {
	Topic            string
	BootstrapServers string   // HOST:PORT, or several with commas between them
	KeyBy            []string // the columns that make a message's key, which is placed as Java's client places it
}

func (k KafkaSink) addSink(input *Stream) *step {
	s := input.then("KafkaSink")
	s.setTopic(k.Topic, k.BootstrapServers)
	s.KeyBy = s.names("KeyBy", k.KeyBy)
	return s
}
