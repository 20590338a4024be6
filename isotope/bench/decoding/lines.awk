# Prints `rows` lines of JSON with the `fields`, which are NAME:TYPE:SIZE. The `form` is one of:
#   regular   the same keys in the same order
#   optional  each field but the first two is missing from three lines in ten
#   shuffled  the keys of each line in any order
#   spaced    a space after each colon and comma
#   nested    the second half of the fields within "detail", beside an object and an array that vary and are not read
#   escaped   a quote, a line feed or a \u escape after every second word of the longer strings
#   csv       not JSON, but the same values
function below(limit) {
    return int(rand() * limit)
}

function text(size,    result) {
    do {
        result = result (result == "" ? "" : size > 20 ? " " : "_") words[1 + below(word_count)]
        if (form == "escaped" && size > 20 && below(2))
            result = result escapes[1 + below(3)]
    } while (length(result) < size * (0.5 + rand()) - 4)
    return form == "csv" ? result : "\"" result "\""
}

function value(f) {
    if (types[f] == "STRING")
        return text(sizes[f])
    if (types[f] == "BOOLEAN")
        return below(2) ? "true" : "false"
    return sprintf(types[f] == "DOUBLE" ? "%.2f" : "%.0f", rand() * 10 ^ sizes[f])
}

function members(from, to,    i, result) {
    for (i = from; i <= to; i++)
        if (form != "optional" || i <= 2 || below(10) >= 3)
            result = result (result == "" ? "" : comma) keys[order[i]] value(order[i])
    return result
}

function unread(    count, result) {
    for (count = below(4); count > 0; count--)
        result = result (result == "" ? "" : ",") text(6)
    return "\"tags\":[" result "],\"trace\":{\"span\":" below(100000) (below(2) ? ",\"parent\":" text(12) : "") "}"
}

BEGIN {
    srand(1)
    word_count = split("red green lamp door north seven market river stone paper cloud train open fast quiet to a of", words)
    split("\\\" \\n \\u00e9", escapes)
    comma = form == "spaced" ? ", " : ","
    count = split(fields, listed)
    for (f = 1; f <= count; f++) {
        split(listed[f], parts, ":")
        keys[f] = form == "csv" ? "" : "\"" parts[1] (form == "spaced" ? "\": " : "\":")
        types[f] = parts[2]
        sizes[f] = parts[3]
        order[f] = f
    }
    for (row = 0; row < rows; row++) {
        for (f = count; form == "shuffled" && f > 1; f--) {
            other = 1 + below(f)
            kept = order[f]
            order[f] = order[other]
            order[other] = kept
        }
        if (form == "nested")
            print "{" members(1, count / 2) ",\"detail\":{" members(count / 2 + 1, count) "}," unread() "}"
        else
            print form == "csv" ? members(1, count) : "{" members(1, count) "}"
    }
}
