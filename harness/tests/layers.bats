#!/usr/bin/env bats
# The harness's files call each other one way, and its folders stand in layers.
load common

# Prints "A B" for each file A that includes B's header, or uses a symbol that B defines.
dependencies() {
    cd "$BATS_TEST_DIRNAME/.." || return
    grep -r --include='*.[ch]' --exclude-dir=tests '^#include "harness/' . |
        sed -E 's|^\./(.*)\.[ch]:#include "harness/(.*)\.h"|\1 \2|'
    jq -r '.[] | select(.file | test("/harness/") and (test("/tests/|/bundle/") | not))
        | "\(.directory)/\(.command | capture(" -o (?<o>.+) -c ").o)"' "$(dirname "$ASSAY")/../compile_commands.json" |
        xargs -d '\n' nm --print-file-name --extern-only | sed -E 's|^.*/harness/||; s|CMakeFiles/[^/]*/||; s|\.c\.o:[0-9a-f]*||' |
        awk '$2 == "U" { uses[$1, $3]; next } { home[$3] = $1 }
            END { for (use in uses) { split(use, part, SUBSEP); if (part[2] in home) print part[1], home[part[2]] } }'
}

@test "no files form a circle" {
    dependencies >"$BATS_TEST_TMPDIR/edges"
    grep -qx 'nexmark/engines/lineup nexmark/engines/flink' "$BATS_TEST_TMPDIR/edges"
    tsort "$BATS_TEST_TMPDIR/edges" >/dev/null
}

@test "no folder reaches up, or across to its neighbour" {
    dependencies | awk 'BEGIN { split("core 1 compare 2 results 3 gate 4 report 4 runner 5 nexmark 6 spatial 6 commands 7 main 8", words)
                                for (i = 1; i in words; i += 2) layer[words[i]] = words[i + 1] }
        { split($1, from, "/"); split($2, to, "/") }
        from[1] != to[1] && !(layer[from[1]] > layer[to[1]]) { print; wrong = 1 }
        END { exit wrong || NR < 500 }'
}
