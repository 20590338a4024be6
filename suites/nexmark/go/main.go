// Command nexmark-go holds the NEXMark queries, written with the Go API. Each qN.go is the twin of
// ../tsx/qN.tsx: it takes the same parameters, and gives the same plan.
//
//	nexmark-go compile|explain|run QUERY [--set NAME=VALUE]...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sort"
	"strings"
	"syscall"

	"assay/isotope"
)

const exitBadInput = 2

// A query's file adds it here, so that a new query is only a new file.
var queries = map[string]func(*isotope.Pipeline){}

func queryNames() []string {
	var names []string
	for name := range queries {
		names = append(names, name)
	}
	sort.Strings(names)
	return names
}

func usage() string {
	return "usage: nexmark-go compile|explain|run QUERY [--set NAME=VALUE]...\nqueries: " +
		strings.Join(queryNames(), " ")
}

func build(name string, options []string) (*isotope.Pipeline, error) {
	query, known := queries[name]
	if !known {
		return nil, fmt.Errorf("unknown query %q\n%s", name, usage())
	}
	p := isotope.New(name)
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(&p.Params, "set", "")
	if err := flags.Parse(options); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, usage())
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q\n%s", flags.Arg(0), usage())
	}
	query(p)
	return p, nil
}

func act(ctx context.Context, args []string, stdout io.Writer) error {
	if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
		_, err := fmt.Fprintln(stdout, usage())
		return err
	}
	if len(args) < 2 {
		return errors.New(usage())
	}
	p, err := build(args[1], args[2:])
	if err != nil {
		return err
	}
	var answer any
	switch args[0] {
	case "compile":
		answer, err = p.Plan()
	case "explain":
		answer, err = p.Explain(ctx)
	case "run":
		var stats isotope.Stats
		stats, err = p.Run(ctx)
		answer = fmt.Sprintf("%d rows in, %d out, in %v\n", stats.RowsIn, stats.RowsOut, stats.Elapsed)
	default:
		err = fmt.Errorf("unknown command %q\n%s", args[0], usage())
	}
	if err == nil {
		_, err = fmt.Fprintf(stdout, "%s", answer)
	}
	return err
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := act(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitBadInput)
	}
}
