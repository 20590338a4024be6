# shellcheck shell=bash
# The gate's tests assert no speed: they rewrite the baseline's times, by far more than any noise.

baseline=benchmark/baseline.json

# rewrite CONDITION CHANGE: applies a jq filter to the baseline's entries that meet the condition.
rewrite() {
    jq "(.results[] | select($1)) |= ($2)" $baseline >rewritten
    mv rewritten $baseline
}

make_generous() {
    rewrite true '.median_ms = 1e6 | .samples_ms = [1e6]'
}
