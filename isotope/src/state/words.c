/* Checked reading of a checkpoint's words. */
#include "state/words.h"

void iso_raise_damaged(void)
{
    iso_raise(ISO_ERROR_STATE, "its contents do not fit this plan");
}

void iso_put_text(Buffer *out, Text text)
{
    iso_put(out, text.length);
    iso_buffer_append(out, text.bytes, text.length);
    iso_buffer_append(out, &(uint64_t){0}, -text.length % sizeof(uint64_t));
}

const uint64_t *iso_get_words(Reader *reader, size_t count)
{
    if (count > (size_t)(reader->end - reader->at))
        iso_raise_damaged();
    reader->at += count;
    return reader->at - count;
}

uint64_t iso_get(Reader *reader)
{
    return *iso_get_words(reader, 1);
}

const Row *iso_get_row(Reader *reader, const Layout *layout)
{
    size_t words = iso_reader_done(reader) ? 1 : iso_row_words(reader->at);
    const Row *row = iso_get_words(reader, words);
    if (!iso_row_is_valid(layout, row, words))
        iso_raise_damaged();
    return row;
}

Text iso_get_text(Reader *reader)
{
    size_t length = iso_get(reader);
    return (Text){(const char *)iso_get_words(reader, length / 8 + (length % 8 != 0)), length};
}

Reader iso_get_section(Reader *reader)
{
    size_t words = iso_get(reader);
    const uint64_t *start = iso_get_words(reader, words);
    return (Reader){start, start + words};
}
