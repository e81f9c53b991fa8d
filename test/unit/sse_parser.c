#include "client/sse_parser.h"
#include "support/raw.h"
#include "support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(sse_parser, .fini = scratch_release_all);

static void describe(const char *name, const char *data, size_t size, void *context) {
    const char **events = context;
    ASSERT_COUNT(strlen(data), size);
    *events = str("%s%s=%s|", *events, name, data);
}

/* "NAME=DATA|" for each event, and then "overflow" if the parser gave up. */
static const char *parse_in_pieces(const char *text, size_t piece) {
    const char *events = "";
    AUTO(sse_parser_free) SseParser *parser = sse_parser_new(describe, (void *)&events);
    bool fed = true;
    for (size_t at = 0, size = strlen(text); at < size; at += piece)
        fed = sse_parser_feed(parser, text + at, size - at < piece ? size - at : piece);
    return str("%s%s", events, fed ? "" : "overflow");
}

static void assert_events(const char *text, const char *expected) {
    for (size_t piece = 1; piece <= strlen(text); piece++)
        ASSERT_TEXT(parse_in_pieces(text, piece), expected);
}

Test(sse_parser, yields_each_event_however_the_bytes_are_split) {
    assert_events("event: status\ndata: {\"a\": 1}\n\n: ping\n\nevent: ready\ndata: {}\n\n",
                  "status={\"a\": 1}|ready={}|");
}

Test(sse_parser, accepts_all_three_line_endings) {
    assert_events("event: a\r\ndata: 1\r\n\r\nevent: b\rdata: 2\r\rdata: 3\r\n\n",
                  "a=1|b=2|message=3|");
}

Test(sse_parser, joins_data_lines_and_strips_one_space) {
    assert_events("data:1\ndata:  2\ndata\ndata: a: b\n\n", "message=1\n 2\n\na: b|");
}

Test(sse_parser, skips_other_fields_and_events_without_data_or_an_end) {
    assert_events("event: empty\n\nid: 1\ndatabase: x\neventual: y\ndata: 1\n\ndata: cut off\n",
                  "message=1|");
}

Test(sse_parser, limits_a_line_and_an_event_but_not_the_stream) {
    const char *longest = repeated("x", SSE_MAX_SIZE - strlen("data:"));
    ASSERT_TEXT(parse_in_pieces(str("data:%s\n\ndata:%s\n\n", longest, longest), 1000),
                str("message=%s|message=%s|", longest, longest));
    ASSERT_TEXT(parse_in_pieces(str("data:%sx\n\ndata: 1\n\n", longest), 1000), "overflow");
    ASSERT_TEXT(parse_in_pieces(str("%s\n", repeated("data\n", SSE_MAX_SIZE + 2)), 1000),
                "overflow");
}
