/* json-c allocates several blocks for every value, which makes trees the servers' largest cost.
 * Stepping over a value takes a small part of that, so the wanted members are copied into a shorter
 * text first, and json-c parses and checks that. */
#include "base/json_mask.h"

#include <string.h>

/* Everything that is written was read first, so the copy never outgrows the original. */
typedef struct MaskReader {
    const char *at, *end;
    char *out;
} MaskReader;

/* The next byte that is not white space; NUL at the end. */
static char peek(MaskReader *reader) {
    for (; reader->at < reader->end; reader->at++)
        if (*reader->at != ' ' && *reader->at != '\n' && *reader->at != '\r' && *reader->at != '\t')
            return *reader->at;
    return '\0';
}

static bool take(MaskReader *reader, char byte) {
    bool found = peek(reader) == byte;
    reader->at += found;
    return found;
}

static bool copy_byte(MaskReader *reader, char byte) {
    bool found = take(reader, byte);
    if (found)
        *reader->out++ = byte;
    return found;
}

static void copy_since(MaskReader *reader, const char *start) {
    reader->out = mempcpy(reader->out, start, (size_t)(reader->at - start));
}

/* From just after the opening quote. A quote is escaped by an odd number of backslashes. */
static bool skip_string(MaskReader *reader) {
    for (const char *quote;
         (quote = memchr(reader->at, '"', (size_t)(reader->end - reader->at)));) {
        const char *backslashes = quote;
        while (backslashes[-1] == '\\')
            backslashes--;
        reader->at = quote + 1;
        if ((quote - backslashes) % 2 == 0)
            return true;
    }
    return false;
}

/* Stops before the comma or the bracket that follows the value. */
static bool skip_value(MaskReader *reader) {
    for (size_t depth = 0; reader->at < reader->end;) {
        char byte = *reader->at;
        bool closes = byte == '}' || byte == ']';
        if (depth == 0 && (closes || byte == ','))
            return true;
        reader->at++;
        depth += byte == '{' || byte == '[';
        depth -= closes;
        if (byte == '"' && !skip_string(reader))
            return false;
    }
    return false;
}

static bool copy_value(MaskReader *reader, const JsonFieldMask *field_mask, bool in_array);

static bool copy_member(MaskReader *reader, const JsonFieldMask *field_mask, const char *first) {
    if (!take(reader, '"'))
        return false;
    const char *key = reader->at;
    if (!skip_string(reader))
        return false;
    size_t length = (size_t)(reader->at - key) - 1;
    if (!take(reader, ':'))
        return false;
    while (field_mask->key &&
           (strlen(field_mask->key) != length || memcmp(field_mask->key, key, length) != 0))
        field_mask++;
    if (!field_mask->key)
        return skip_value(reader);
    if (reader->out != first)
        *reader->out++ = ',';
    copy_since(reader, key - 1);
    return copy_value(reader, field_mask->within, false);
}

/* These two begin after the opening bracket. */
static bool copy_members(MaskReader *reader, const JsonFieldMask *field_mask) {
    const char *first = reader->out;
    for (bool more = peek(reader) != '}'; more; more = take(reader, ','))
        if (!copy_member(reader, field_mask, first))
            return false;
    return copy_byte(reader, '}');
}

static bool copy_items(MaskReader *reader, const JsonFieldMask *field_mask) {
    for (bool more = peek(reader) != ']'; more; more = copy_byte(reader, ','))
        if (!copy_value(reader, field_mask, true))
            return false;
    return copy_byte(reader, ']');
}

/* An array within an array is kept whole, so the mask bounds the recursion. */
static bool copy_value(MaskReader *reader, const JsonFieldMask *field_mask, bool in_array) {
    if (field_mask && copy_byte(reader, '{'))
        return copy_members(reader, field_mask);
    if (field_mask && !in_array && copy_byte(reader, '['))
        return copy_items(reader, field_mask);
    const char *start = reader->at;
    bool ended = skip_value(reader);
    copy_since(reader, start);
    return ended;
}

/* Malformed text goes to json-c unmasked, so that the error gives the true position. */
Json *json_parse_masked(const JsonFieldMask *field_mask, const char *text, size_t size,
                        Error *error) {
    AUTO(free) char *kept = field_mask ? memory_resize(NULL, size + 1, 1) : NULL;
    MaskReader reader = {text, text + size, kept};
    if (field_mask && copy_value(&reader, field_mask, false) && !peek(&reader) &&
        reader.at == reader.end)
        return json_parse(kept, (size_t)(reader.out - kept), JSON_MAX_OBJECT_DEPTH, error);
    return json_parse(text, size, JSON_MAX_OBJECT_DEPTH, error);
}
