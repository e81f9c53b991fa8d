/* The parser must agree with W3C Trace Context's grammar, written as a regular expression. */
#include "fuzz.h"

#include "trace/traceparent.h"

#include <regex.h>

#define FIELDS "-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}"

enum {
    TRACE_ID_AT = 3,
    SPAN_ID_AT = 36,
    LAST_FLAG_AT = 54
};

static bool is_valid(const char *text) {
    static regex_t grammar;
    static bool compiled;
    if (!compiled &&
        regcomp(&grammar, "^(00" FIELDS "$|([1-9a-f][0-9a-f]|0[1-9a-f])" FIELDS "($|-))",
                REG_EXTENDED | REG_NOSUB) != 0)
        abort();
    compiled = true;
    return regexec(&grammar, text, 0, NULL, 0) == 0 && !text_after(text, "ff") &&
           strspn(text + TRACE_ID_AT, "0") < TRACE_ID_LENGTH &&
           strspn(text + SPAN_ID_AT, "0") < SPAN_ID_LENGTH;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO(free) char *text = fuzz_text(data, size);
    TraceParent parent;
    bool parsed = traceparent_parse(text, &parent);
    assert(parsed == is_valid(text));
    if (!parsed)
        return 0;
    AUTO(free) char *ids = text_format("%s-%s-", parent.trace_id, parent.span_id);
    assert(text_after(text + TRACE_ID_AT, ids));
    assert(parent.sampled == (strchr("13579bdf", text[LAST_FLAG_AT]) != NULL));
    return 0;
}
