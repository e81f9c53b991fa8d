#include "trace/traceparent.h"

#include "base/text.h"

#include <string.h>

/* Reads a field of so many hexadecimal digits, and the dash after it. */
static bool scan_field(const char **text, size_t length, char *field) {
    if (strspn(*text, "0123456789abcdef") != length || ((*text)[length] && (*text)[length] != '-'))
        return false;
    text_print(field, length + 1, "%s", *text);
    *text += length + ((*text)[length] == '-');
    return true;
}

static bool is_zero(const char *id) {
    return !id[strspn(id, "0")];
}

/* Versions after 00 may add fields. */
bool traceparent_parse(const char *traceparent, TraceParent *parent) {
    char version[3], flags[3];
    const char *rest = text_or(traceparent, "");
    TraceParent read;
    if (!scan_field(&rest, 2, version) || !scan_field(&rest, TRACE_ID_LENGTH, read.trace_id) ||
        !scan_field(&rest, SPAN_ID_LENGTH, read.span_id) || !scan_field(&rest, 2, flags))
        return false;
    if (text_equal(version, "ff") || (text_equal(version, "00") && rest[-1] == '-') ||
        is_zero(read.trace_id) || is_zero(read.span_id))
        return false;
    read.sampled = strtol(flags, NULL, 16) & 1;
    *parent = read;
    return true;
}
