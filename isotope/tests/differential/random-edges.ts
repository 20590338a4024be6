// Random rows for expressions.txt: values at the edges of each type, and date patterns with text that nearly fits.
import type { Random } from "./random";

const words = (text: string) => text.split(" ");
const phrases = (text: string) => text.split("|");

const TEXTS = [
  ...phrases(
    "|a|abc|ABC|aXc| a b |a,b,,c|,|%|a%c|a_c|a\\c|a.c|it's|k=1&j=22|x-1.5_y|Hello World|foo.bar@example.com",
  ),
  ...[
    "a\nc",
    "a\r\n",
    "b\rc",
    "a\u2028c",
    "ab\n",
    "\tb",
    "äßİΣ",
    "Été é",
    "ΟΔΟΣ.",
    "ǆŉﬁ",
    "日本語",
    "٣٤",
    "😀",
    "😀b😀",
  ],
];

const NUMBER_TEXTS = [
  ...words(
    "0 -0 1 +3 -7 007 1.9 -1.5 .5 5. 0.005 -0.005 1.005 99999999.99 123456789.5 2147483647 2147483648 -2147483649",
  ),
  ...words(
    "9223372036854775807 9223372036854775808 -9223372036854775808 1e3 1E-2 1.5e+2 1e30 1e400 NaN Infinity -Infinity",
  ),
  ...words(
    "inf nan 0x1p3 0x10 1,000 1_000 --1 1.2.3 12abc true FALSE y No 0.12345678901234567890123456789012345678901",
  ),
  ...["", " ", " 12 ", "\t4\n", "1 2"],
];

/** A field of a pattern, with text that fits it, and text that does not. */
const FIELDS: Record<string, [patterns: string, fitting: string, odd: string]> = {
  year: [
    "yyyy|yyyy|yyyy|yy|y|YYYY|uuuu|yyyy G",
    "2025|2024|1969|1900|1500|0001|9999",
    "25|99|0000|-5|12345|+12345|2025 AD|0044 BC",
  ],
  month: ["MM|MM|MM|M|MMM|MMMM|LL", "01|02|03|10|12", "2|00|13|003|Feb|feb|March|SEPTEMBER|Sept"],
  day: ["dd|dd|dd|d|DDD|D", "01|14|28|29|30|31", "1|00|32|060|365|366|-1"],
  week: ["ww|w|W|F", "01|02|52|53", "1|5|0|54"],
  weekday: ["EEE|E|EEEE|u|e", "Sun|Mon|Fri|Sat", "Friday|fri|1|5|7"],
  hour: ["HH|HH|HH|H|hh|h|kk|K", "00|01|09|12|23", "9|24|25| 9"],
  minute: ["mm|mm|m", "00|26|59", "5|60|99"],
  second: ["ss|ss|s", "00|53|59", "3|60|61"],
  fraction: ["SSS|SSS|S|SS|SSSSSS|n", "000|250|999", "5|25|123456|123456789"],
  half: ["a", "AM|PM", "am|p"],
  zone: [
    "XXX|XXX|X|XX|Z|z|z|zzzz|xxx|VV|O",
    "Z|+02:00|-0830|+05|UTC|GMT|+00:00|GMT+01:00",
    "GMT-8|+2|+24:00|PST|PDT|EST|CEST|CET|JST|IST|BST|utc|Europe/Berlin|Pacific Standard Time|XYZ",
  ],
};

/** The order of fields in a pattern. A ? makes the rest an optional section. */
const LAYOUTS = phrases(
  "year month day|year month day hour minute second|year month day hour minute second fraction|day month year|" +
    "year month day hour minute second zone|weekday day month year hour minute second zone|month day year hour minute half|" +
    "year month|year|year day|hour minute|hour minute second|month day|year week weekday|year week|year month week weekday|" +
    "year month day hour|year month day half|year month day ? hour minute|year month day hour second",
);

const ZONES = words(
  "UTC GMT Europe/Berlin Europe/London Europe/Dublin America/New_York America/Sao_Paulo Australia/Lord_Howe Asia/Kolkata " +
    "Asia/Shanghai Pacific/Apia Etc/GMT+5 GMT+05:30 GMT-8 GMT+0100 PST IST EST +08:00 Mars/Olympus ../UTC",
);

/** Times at which clocks changed somewhere, or will. */
const CHANGES = phrases(
  "2025-03-30 01:30:00|2025-03-30 02:30:00|2025-10-26 01:30:00|2025-10-26 02:30:00|2025-03-09 02:30:00|2025-11-02 01:30:00|" +
    "2018-11-04 00:30:00|2011-12-30 12:00:00|1968-06-01 00:00:00|1850-01-01 00:00:00|2050-03-27 02:30:00|2050-10-30 02:30:00",
);

export class Edges {
  constructor(private readonly random: Random) {}

  /** The JSON of each column of expressions.txt. */
  row(): Record<string, string> {
    const text = (value: string) => JSON.stringify(value);
    const [strict, lenient] = [this.dated(/^$/), this.dated(/^(e|n|xxx|VV|O|uuuu|\?)$/)];
    const columns: Record<string, () => string> = {
      "i j": () => this.whole(32),
      k: () => String(this.random.between(-12, 12)),
      "b c": () => this.whole(64),
      d: () =>
        this.random.chance(0.2)
          ? this.random.pick(words('"NaN" "Infinity" "-Infinity" -0.0 1e300 4.9e-324'))
          : this.real(),
      e: () => this.real(),
      m: () => this.decimal(10, 2),
      n: () => this.decimal(20, 8),
      w: () => this.decimal(38, 10),
      "s r": () => text(this.random.repeat(1, 2, () => this.random.pick(TEXTS)).join("")),
      x: () => text(this.random.chance(0.7) ? this.random.pick(NUMBER_TEXTS) : this.timeText()),
      "t u": () => text(this.time(1970, 2037)),
      o: () => text(this.random.chance(0.5) ? this.time(1900, 1970) : this.time(1, 9999)),
      "p q": () => this.random.pick(["true", "false"]),
      l: () => text(this.random.chance(0.5) ? this.random.pick(CHANGES) : this.timeText()),
      f: () => text(strict.pattern),
      ft: () => text(strict.text),
      g: () => text(lenient.pattern),
      gt: () => text(lenient.text),
      "y z": () => text(this.random.pick(ZONES)),
    };
    return Object.fromEntries(
      Object.entries(columns).flatMap(([names, make]) =>
        words(names).map((name) => [name, this.random.chance(0.04) ? "null" : make()]),
      ),
    );
  }

  private digits(count: number): string {
    const kinds = this.random.pick(["0123456789", "0123456789", "9", "05", "49"]);
    return this.random
      .repeat(count, count, () => kinds.charAt(this.random.between(0, kinds.length - 1)))
      .join("");
  }

  private signed(digits: string): string {
    return (this.random.chance(0.4) ? "-" : "") + digits.replace(/^0+(?=\d)/, "");
  }

  private whole(bits: number): string {
    const end = 1n << BigInt(bits - 1);
    if (this.random.chance(0.1)) return String(this.random.pick([-end, end - 1n]));
    return String(
      BigInt.asIntN(bits, BigInt(this.signed(this.digits(this.random.between(1, Math.ceil(bits * 0.3)))))),
    );
  }

  private decimal(precision: number, scale: number): string {
    const whole = this.random.chance(0.5) ? 1 : this.random.between(1, precision - scale);
    return this.signed(`${this.digits(whole)}.${this.digits(this.random.between(1, scale))}`);
  }

  private real(): string {
    return this.decimal(9, 4) + (this.random.chance(0.3) ? `e${this.random.between(-9, 9)}` : "");
  }

  /** Often at the turn of a month, a year or a day. */
  private time(firstYear: number, lastYear: number): string {
    const date = new Date(0);
    const month = this.random.pick([0, 0, 1, 2, 11, 11, this.random.between(0, 11)]);
    const day = this.random.pick([1, 2, 3, 28, 29, 30, 31, this.random.between(1, 28)]);
    date.setUTCFullYear(this.random.between(firstYear, lastYear), month, day);
    date.setUTCMilliseconds(
      this.random.pick([0, 1, 43_200_000, 86_399_999, this.random.between(0, 86_399_999)]),
    );
    return date.toISOString().replace("T", " ").slice(0, -1);
  }

  private timeText(): string {
    const time = this.time(1500, 2100);
    const edits: [RegExp, string][] = [
      [/$/, ""],
      [/\.\d+/, ""],
      [/ .*/, ""],
      [/:\d+\.\d+/, ""],
      [/ (.*)/, "T$1Z"],
      [/\b0(?=\d\b)/g, ""],
      [/$/, "456"],
      [/\d+$/, ""],
      [/$/, " UTC"],
      [/^/, " "],
      [/-\d+ /, "-31 "],
      [/-\d+-/, "-13-"],
      [/ .*/, " 24:00:00"],
      [/:\d+\./, ":60."],
      [/^\S+/, "0000-01-01"],
    ];
    return time.replace(...this.random.pick(edits));
  }

  /** A pattern without the `foreign` fields, and a text for it. */
  private dated(foreign: RegExp): { pattern: string; text: string } {
    let [pattern, text] = ["", ""];
    const packed = this.random.chance(0.2);
    for (const name of words(this.random.pick(LAYOUTS)).filter((field) => !foreign.test(field))) {
      const [patterns = "[", fitting = "", odd = ""] = FIELDS[name] ?? [];
      const field = this.random.pick(phrases(patterns).filter((letters) => !foreign.test(letters)));
      const abuts = packed && !pattern.endsWith(field.charAt(0));
      const glue =
        abuts || !pattern || name === "?" ? "" : this.random.pick(["-", " ", "/", ":", ", ", "'T'"]);
      pattern += glue + field;
      text += glue.replaceAll("'", "") + this.random.pick(phrases(this.random.chance(0.85) ? fitting : odd));
    }
    if (this.random.chance(0.1)) text = this.random.pick([`${text} x`, text.slice(0, -3), this.timeText()]);
    return { pattern, text };
  }
}
