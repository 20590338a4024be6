# Figures and tables as Markdown. A figure that was not measured is a dash.

def measured(f): if . == null then "-" else f end;
def over($divisor): if . == null or $divisor == null or $divisor == 0 then null else . / $divisor end;

def count: measured(round | tostring | gsub("(?<digit>\\d)(?=(\\d{3})+$)"; "\(.digit),"));

def fixed($places):
  (fabs * pow(10; $places) | round | tostring) as $digits
  | (([range($places + 1 - ($digits | length)) | "0"] | add // "") + $digits) as $padded
  | (if . < 0 then "-" else "" end) + $padded[:-$places] + "." + $padded[-$places:];

def number: measured(if . >= 99.95 then count elif . >= 9.995 then fixed(1) elif . >= 0.9995 then fixed(2) else fixed(3) end);
def ratio: measured(number + "x");
def percent: measured(if fabs < 0.0995 then 100 * . | fixed(1) else 100 * . | count end + "%");
def millions: measured(. / 1e6 | number);

def bytes:
  measured(if . < 1024 then "\(count) B"
           elif . < 1048576 then "\(. / 1024 | number) KiB"
           elif . < 1073741824 then "\(. / 1048576 | number) MiB"
           else "\(. / 1073741824 | number) GiB" end);

def spread: if length < 2 then "" else " ±\((max - min) / 2 / (sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2) * 100 | round)%" end;
def geometric_mean: if length == 0 then null else map(log) | add / length | exp end;
def plain: gsub("\\s+"; " ") | gsub("(?<mark>[|*`<\\[\\\\])"; "\\\(.mark)");

# A heading that starts with ">" is of a right-aligned column.
def table($headings; rows):
  def line: "| " + join(" | ") + " |";
  [($headings | map(ltrimstr(">")) | line),
   ($headings | map(if startswith(">") then "--:" else "---" end) | "|" + join("|") + "|"),
   (rows | line)]
  | join("\n");

# A run's results as one object for each query and size, with a member for each system.
def heats:
  reduce .results[] as $result ([];
    (map([.query, .size]) | index([[$result.query, $result.size]]) // length) as $at
    | .[$at] += {query: $result.query, size: $result.size, ($result.system): $result});

# How many times as fast one system is as another, if both answers are ok and it took its own path.
# Stock has no cache to empty, so its one time stands against a cold one too.
def speedup($system; $base; $time):
  if .[$system].status == "ok" and .[$base].status == "ok" and .[$system].path != "stock"
  then .[$system][$time] as $own | .[$base][if $base == "stock" then "median_ms" else $time end] | over($own) else null end;

def verdict: [.[] | objects | select(.status != "ok") | "\(.system) \(.status)"] | if length == 0 then "ok" else join(", ") end;
def any_failed: any(.results[]; .status == "FAILED");
def command: "```sh\n\(.environment.command)\n```";
