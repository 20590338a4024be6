// What every query shares: the three input streams, and where results go.

package main

import (
	"time"

	"assay/isotope"
)

var person = isotope.NewSchema(
	isotope.BigInt("id"),
	isotope.String("name"),
	isotope.String("emailAddress"),
	isotope.String("creditCard"),
	isotope.String("city"),
	isotope.String("state"),
	isotope.Timestamp("dateTime"),
	isotope.String("extra"),
)

var auction = isotope.NewSchema(
	isotope.BigInt("id"),
	isotope.String("itemName"),
	isotope.String("description"),
	isotope.BigInt("initialBid"),
	isotope.BigInt("reserve"),
	isotope.Timestamp("dateTime"),
	isotope.Timestamp("expires"),
	isotope.BigInt("seller"),
	isotope.BigInt("category"),
	isotope.String("extra"),
)

var bid = isotope.NewSchema(
	isotope.BigInt("auction"),
	isotope.BigInt("bidder"),
	isotope.BigInt("price"),
	isotope.String("channel"),
	isotope.String("url"),
	isotope.Timestamp("dateTime"),
	isotope.String("extra"),
)

func persons(p *isotope.Pipeline) *isotope.Stream  { return stream(p, "person", person) }
func auctions(p *isotope.Pipeline) *isotope.Stream { return stream(p, "auction", auction) }
func bids(p *isotope.Pipeline) *isotope.Stream     { return stream(p, "bid", bid) }

// The parameter name is the stream's file or, when "kafka" gives a broker, its topic.
func stream(p *isotope.Pipeline, name string, schema isotope.Schema) *isotope.Stream {
	disorder := p.DurationParam("disorder", 4*time.Second)
	schema = schema.WithWatermark(isotope.Watermark{Column: "dateTime", Delay: disorder})
	broker := p.Param("kafka", "")
	if broker == "" {
		return p.From(isotope.FileSource{Path: p.Param(name, name+".jsonl"), Schema: schema})
	}
	return p.From(isotope.KafkaSource{
		Topic:            p.Param(name, "nexmark-"+name),
		BootstrapServers: broker,
		Schema:           schema,
		StartupMode:      isotope.EarliestOffset,
		Bounded:          p.BoolParam("bounded", true),
	})
}

func results(p *isotope.Pipeline) isotope.Sink {
	if topic := p.Param("out_topic", ""); topic != "" {
		return isotope.KafkaSink{Topic: topic, BootstrapServers: p.Param("kafka", "")}
	}
	return isotope.FileSink{Path: p.Param("out", "out.jsonl")}
}
