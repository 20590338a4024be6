// Reads JSON Lines with simdjson's On Demand parser. Either of its two ways may be the faster.
#include "rival.h"

#include <cstring>
#include <simdjson.h>
#include <string>
#include <string_view>
#include <vector>

using namespace simdjson;

namespace
{
struct Wanted {
    std::string_view name;
    RivalKind kind;
    std::vector<Wanted> children;
};

using Sum = uint64_t(ondemand::object, const std::vector<Wanted> &);

template <Sum sum_object> uint64_t sum_value(ondemand::value value, const Wanted &field)
{
    switch (field.kind) {
    case RIVAL_STRING:
        return std::string_view(value).size();
    case RIVAL_INTEGER:
        return uint64_t(int64_t(value));
    case RIVAL_BOOLEAN:
        return bool(value);
    case RIVAL_DOUBLE: {
        double number = value;
        uint64_t bits;
        std::memcpy(&bits, &number, sizeof bits);
        return bits;
    }
    default:
        return sum_object(value.get_object(), field.children);
    }
}

uint64_t sum_by_name(ondemand::object object, const std::vector<Wanted> &fields)
{
    uint64_t sum = 0;
    for (const Wanted &field : fields) {
        ondemand::value value;
        if (object.find_field_unordered(field.name).get(value) == SUCCESS)
            sum += sum_value<sum_by_name>(value, field);
    }
    return sum;
}

// The search for a key starts after the field that was found last.
uint64_t sum_in_order(ondemand::object object, const std::vector<Wanted> &fields)
{
    uint64_t sum = 0;
    size_t next = 0;
    for (ondemand::field member : object) {
        for (size_t tries = 0; tries < fields.size(); tries++) {
            const Wanted &field = fields[next];
            next = next + 1 == fields.size() ? 0 : next + 1;
            if (member.key().unsafe_is_equal(field.name)) {
                sum += sum_value<sum_in_order>(member.value(), field);
                break;
            }
        }
    }
    return sum;
}

std::vector<Wanted> list_fields(const RivalField *fields, int count, int parent)
{
    std::vector<Wanted> wanted;
    for (int f = 0; f < count; f++)
        if (fields[f].parent == parent)
            wanted.push_back({fields[f].name, fields[f].kind, list_fields(fields, count, f)});
    return wanted;
}
} // namespace

uint64_t rival_decode(const char *lines, size_t length, const RivalField *fields, int count, bool by_name)
{
    const size_t batch_bytes = size_t(256) << 10;
    static ondemand::parser parser;
    try {
        std::vector<Wanted> wanted = list_fields(fields, count, -1);
        uint64_t sum = 0;
        ondemand::document_stream documents = parser.iterate_many(lines, length, batch_bytes);
        for (auto document : documents)
            sum += (by_name ? sum_by_name : sum_in_order)(document.get_object(), wanted);
        return sum;
    } catch (const simdjson_error &) {
        return 0;
    }
}

const char *rival_name(void)
{
    static const std::string name =
        "simdjson " SIMDJSON_STRINGIFY(SIMDJSON_VERSION) ", " + get_active_implementation()->name();
    return name.c_str();
}
