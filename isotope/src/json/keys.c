/* Matches keys with fields: by name, and for pipelines also by a name that is alike. */
#include "json/keys.h"

#include "json/alike.h"

#define NO_FIELD (-1)
#define SEVERAL_FIELDS (-2)

/* Keys mostly come in the order of the fields, so the search starts at `next`. */
static int exact_field(const Field *row, Text key, int next)
{
    for (int tries = 0; tries < row->child_count; tries++, next++) {
        next = next < row->child_count ? next : 0;
        Text name = row->children[next].name;
        if (name.length == key.length && memcmp(name.bytes, key.bytes, key.length) == 0)
            return next;
    }
    return NO_FIELD;
}

/* The next character that counts, in lower case, or -1. */
static int next_letter(Text text, size_t *at)
{
    while (*at < text.length && (text.bytes[*at] == '_' || text.bytes[*at] == '-'))
        ++*at;
    int c = *at < text.length ? (unsigned char)text.bytes[(*at)++] : -1;
    return c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

/* A leading underscore marks another field, as in "_id". */
bool iso_json_keys_alike(Text a, Text b)
{
    if (a.length == 0 || b.length == 0 || (*a.bytes == '_') != (*b.bytes == '_'))
        return false;
    size_t in_a = 0, in_b = 0;
    for (int c; (c = next_letter(a, &in_a)) == next_letter(b, &in_b);)
        if (c < 0)
            return true;
    return false;
}

static int loose_field(const Field *row, Text key)
{
    int found = NO_FIELD;
    for (int i = 0; i < row->child_count; i++)
        if (iso_json_keys_alike(row->children[i].name, key))
            found = found == NO_FIELD ? i : SEVERAL_FIELDS;
    return found;
}

const Field *iso_json_field_for(const Field *row, Text key, bool loose)
{
    int field = exact_field(row, key, 0);

    field = field < 0 && loose ? loose_field(row, key) : field;
    return field < 0 ? NULL : &row->children[field];
}

static bool check_rivals(const Field *row, const Member *members, Buffer *message)
{
    for (int i = 0; i < row->child_count; i++) {
        if (!members[i].rival || !row->children[i].wanted)
            continue;
        iso_buffer_printf(message, "fields \"%.*s\" and \"%.*s\" could both mean the column \"%s\"",
                          QUOTED(members[i].value->key), QUOTED(members[i].rival->key),
                          row->children[i].name.bytes);
        return false;
    }
    return true;
}

bool iso_json_match_keys(const JsonValue *object, const Field *row, bool loose, Member *members, Arena *arena,
                         Buffer *message)
{
    int next = 0;
    memset(members, 0, row->child_count * sizeof *members);
    FOR_EACH_MEMBER (value, object) {
        Text key = iso_json_plain(value->key, arena);
        int field = exact_field(row, key, next);
        if (field >= 0) {
            members[field] = (Member){value, .exact = true};
            next = field + 1;
            continue;
        }
        field = loose ? loose_field(row, key) : NO_FIELD;
        if (field == SEVERAL_FIELDS) {
            iso_buffer_printf(message,
                              "field \"%.*s\" could mean several columns; spell it as the schema does",
                              QUOTED(value->key));
            return false;
        }
        if (field >= 0 && !members[field].value)
            members[field].value = value;
        else if (field >= 0 && !members[field].exact && !members[field].rival)
            members[field].rival = value;
    }
    return !loose || check_rivals(row, members, message);
}
