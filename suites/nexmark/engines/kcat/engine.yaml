# The smallest streaming engine: kcat and jq in a pipe. It is here to be copied.
format: 1
name: kcat
kind: streaming
sources: [kafka]
queries: [q0, q2]
run: "{dir}/run.sh {query} {kafka} {bid} {events} file {output}"
live: "{dir}/run.sh {query} {kafka} {bid} {events} topic {output}"
ready: ready
