#!/bin/bash
# Runs a stateless query over the bids in a topic. jq holds numbers as doubles, so it is wrong above 2^53.
set -euo pipefail
query=$1 broker=$2 bids=$3 events=$4 sink=$5 output=$6

case $query in
q0) filter='{auction, bidder, price, dateTime, extra}' ;;
q2) filter='select(.auction != null and .auction % 123 == 0) | {auction, price}' ;;
esac

results() {
    kcat -C -b "$broker" -t "$bids" -o beginning -c "$events" -q -u -X fetch.wait.max.ms=10 |
        jq --compact-output --unbuffered "$filter"
}

echo ready
read -r _
if [[ $sink == file ]]; then
    results >"$output"
else
    results | kcat -P -b "$broker" -t "$output" -X linger.ms=0
fi
