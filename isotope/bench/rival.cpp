// Reads JSON Lines with simdjson's On Demand parser, its fastest way to take some fields of each object.
#include "rival.h"

#include <simdjson.h>
#include <string>
#include <string_view>
#include <vector>

using namespace simdjson;

static uint64_t sum_fields(ondemand::object object, const std::vector<std::string_view> &names)
{
    uint64_t sum = 0;
    for (std::string_view name : names) {
        ondemand::value value = object.find_field_unordered(name);
        sum += value.type() == ondemand::json_type::string ? std::string_view(value).size()
                                                           : uint64_t(int64_t(value));
    }
    return sum;
}

uint64_t rival_decode(const char *lines, size_t length, const char *const *names, int count)
{
    const size_t batch_bytes = size_t(256) << 10;
    static ondemand::parser parser;
    try {
        std::vector<std::string_view> wanted(names, names + count);
        uint64_t sum = 0;
        ondemand::document_stream documents = parser.iterate_many(lines, length, batch_bytes);
        for (auto document : documents)
            sum += sum_fields(document.get_object(), wanted);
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
