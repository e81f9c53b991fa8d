/* json-c allocates several blocks for every value, which makes trees the servers' largest cost.
 * Stepping over a value takes a small part of that, so the wanted members are copied into a shorter
 * text first, and json-c parses and checks that. */
#include "base/outline.h"

#include <string.h>

/* Everything that is written was read first, so the copy never outgrows the original. */
typedef struct Skim {
    const char *at, *end;
    char *out;
} Skim;

/* The next byte that is not white space; NUL at the end. */
static char peek(Skim *skim) {
    for (; skim->at < skim->end; skim->at++)
        if (*skim->at != ' ' && *skim->at != '\n' && *skim->at != '\r' && *skim->at != '\t')
            return *skim->at;
    return '\0';
}

static bool take(Skim *skim, char byte) {
    bool found = peek(skim) == byte;
    skim->at += found;
    return found;
}

static bool copy_byte(Skim *skim, char byte) {
    bool found = take(skim, byte);
    if (found)
        *skim->out++ = byte;
    return found;
}

static void copy_since(Skim *skim, const char *start) {
    skim->out = mempcpy(skim->out, start, (size_t)(skim->at - start));
}

/* From just after the opening quote. A quote is escaped by an odd number of backslashes. */
static bool skip_string(Skim *skim) {
    for (const char *quote; (quote = memchr(skim->at, '"', (size_t)(skim->end - skim->at)));) {
        const char *backslashes = quote;
        while (backslashes[-1] == '\\')
            backslashes--;
        skim->at = quote + 1;
        if ((quote - backslashes) % 2 == 0)
            return true;
    }
    return false;
}

/* Stops before the comma or the bracket that follows the value. */
static bool skip_value(Skim *skim) {
    for (size_t depth = 0; skim->at < skim->end;) {
        char byte = *skim->at;
        bool closes = byte == '}' || byte == ']';
        if (depth == 0 && (closes || byte == ','))
            return true;
        skim->at++;
        depth += byte == '{' || byte == '[';
        depth -= closes;
        if (byte == '"' && !skip_string(skim))
            return false;
    }
    return false;
}

static bool copy_value(Skim *skim, const Outline *outline, bool in_array);

static bool copy_member(Skim *skim, const Outline *outline, const char *first) {
    if (!take(skim, '"'))
        return false;
    const char *key = skim->at;
    if (!skip_string(skim))
        return false;
    size_t length = (size_t)(skim->at - key) - 1;
    if (!take(skim, ':'))
        return false;
    while (outline->key &&
           (strlen(outline->key) != length || memcmp(outline->key, key, length) != 0))
        outline++;
    if (!outline->key)
        return skip_value(skim);
    if (skim->out != first)
        *skim->out++ = ',';
    copy_since(skim, key - 1);
    return copy_value(skim, outline->within, false);
}

/* These two begin after the opening bracket. */
static bool copy_members(Skim *skim, const Outline *outline) {
    const char *first = skim->out;
    for (bool more = peek(skim) != '}'; more; more = take(skim, ','))
        if (!copy_member(skim, outline, first))
            return false;
    return copy_byte(skim, '}');
}

static bool copy_items(Skim *skim, const Outline *outline) {
    for (bool more = peek(skim) != ']'; more; more = copy_byte(skim, ','))
        if (!copy_value(skim, outline, true))
            return false;
    return copy_byte(skim, ']');
}

/* An array within an array is kept whole, so the outline bounds the recursion. */
static bool copy_value(Skim *skim, const Outline *outline, bool in_array) {
    if (outline && copy_byte(skim, '{'))
        return copy_members(skim, outline);
    if (outline && !in_array && copy_byte(skim, '['))
        return copy_items(skim, outline);
    const char *start = skim->at;
    bool ended = skip_value(skim);
    copy_since(skim, start);
    return ended;
}

/* A text that cannot be skimmed goes to json-c as it is, which says what is wrong with it. */
Json *outline_parse(const Outline *outline, const char *text, size_t size, Error *error) {
    AUTO(free) char *kept = outline ? memory_resize(NULL, size + 1, 1) : NULL;
    Skim skim = {text, text + size, kept};
    if (outline && copy_value(&skim, outline, false) && !peek(&skim) && skim.at == skim.end)
        return json_parse(kept, (size_t)(skim.out - kept), JSON_DEPTH_OF_OBJECTS, error);
    return json_parse(text, size, JSON_DEPTH_OF_OBJECTS, error);
}
