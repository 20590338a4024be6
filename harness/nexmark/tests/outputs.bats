#!/usr/bin/env bats
# shellcheck disable=SC2154 # helpers.bash sets the variables
# No output costs the user an input, a file's mode, or what an earlier run finished.

load helpers

quick() {
    run "-$1" "$ASSAY" nexmark run --engines isotope --api go --runs 1 --warmups 0 --skip state "${@:2}"
}

@test "no output may be an input, under any name" {
    cp -r "$fixture" in
    cp -r "$BATS_TEST_DIRNAME/busy-channels" in/own
    echo 'export const size = "5s";' >in/own/lib.ts
    echo 'seed: 2' >in/run.yaml
    echo 'exit 1' >in/mine.sh
    printf '%s\n' 'name: mine' 'run: sh {dir}/mine.sh' >in/mine.yaml
    cp -r in before
    ln -s in/bid.jsonl soft
    ln in/person.jsonl hard
    ln -s in folder
    for path in soft hard folder/auction.jsonl in/expected/q8.jsonl in/own/{query.sql,pipeline.tsx,lib.ts} in/mine.{sh,yaml}; do
        for option in --json --bad-lines; do
            quick 2 --input in --expected in/expected --queries in/own --engines isotope,in/mine.yaml $option "$path"
            says "$option would replace"
        done
    done
    quick 2 --config in/run.yaml --json in/run.yaml
    says "--json would replace the input in/run.yaml"
    mkdir -p saved/isotope
    ln -s ../../in/bid.jsonl saved/isotope/q2.jsonl
    ln -s ../../in/bid.jsonl saved/isotope/q2.svg
    quick 2 --input in --queries q2 --save-output saved
    says "--save-output would replace the input in/bid.jsonl"
    quick 2 --input in --queries q2 --profile-dir saved
    says "--profile-dir would replace the input in/bid.jsonl"
    diff -r before in
}

@test "two outputs may not be one file, even one that does not exist yet" {
    ln -s new.json link
    quick 2 --input "$fixture" --json link --bad-lines ./new.json
    says "would both write"
    quick 2 --input "$fixture" --json link --create-baseline --baseline new.json
    says "--json would replace the baseline"
    mkdir events
    ln -s bid.jsonl events/person.jsonl
    run -2 "$ASSAY" nexmark generate --events 10 --out events
    [[ ! -e new.json && ! -e events/bid.jsonl ]]
}

@test "a replaced file keeps its mode, and a link stays a link" {
    local files=(run.json base.json bad saved/isotope/q2.jsonl)
    ln -s run.json link
    for mode in 600 664; do
        quick 0 --input "$fixture" --queries q2 --json link --bad-lines bad --save-output saved --create-baseline \
            --baseline base.json --sample-time 0s
        [[ $mode == 600 || $(stat -c %a "${files[@]}" | sort -u) == 600 ]]
        chmod $mode "${files[@]}"
    done
    [[ -L link && -s run.json && -z $(find . -name '*.partial' -o -name '.assay*') ]]
}

@test "a run that is stopped, or fails, replaces nothing that an earlier one finished" {
    local options=(--queries "q0,q1" --json out/run.json --save-output out)
    mkdir out
    quick 0 --events 100 "${options[@]}"
    chmod 600 out/run.json
    cp -r out before
    tamper_with_isotope after <<<"! grep -q '\"q1\"' \"\$2\" || { kill -TERM \$PPID && exec sleep 600; }"
    run -143 "$ASSAY" nexmark run --engines isotope --runs 1 --events 200 "${options[@]}"
    says "out/run.json is left as it was"
    json=out/run.json.partial results true '.query == "q0" and .events == 170' 1
    [[ $(stat -c %a out/run.json.partial) == 600 ]]
    diff -r --exclude run.json.partial before out

    ln -sf "$(readlink tree/share/assay/java)"/../../../bin/{isotope,nexmark-go} tree/bin
    quick 2 --events 200 "${options[@]}" --check-regression --baseline before/run.json
    says "nothing in common"
    diff -r --exclude run.json.partial before out
    quick 0 --events 200 "${options[@]}"
    json=out/run.json results true '.events == 170' 2
    [[ $(wc -l <out/isotope/q0.jsonl) == 170 && ! -e out/run.json.partial ]]
}

@test "a write that fails is an error, and leaves the earlier files whole" {
    "$ASSAY" nexmark generate --events 100 --out events
    cp -r events before
    run -2 prlimit --fsize=100000 "$ASSAY" nexmark generate --events 1000 --out events
    says "cannot write events/bid.jsonl: File too large"
    diff -r before events
    quick 2 --events 100 --queries q0 --json /dev/full
    says "cannot write /dev/full"
}
