/* The format is that of the HTML standard. The fields `id` and `retry` serve reconnecting, which
 * hotpool's streams do not support, so they are skipped like comments. */
#include "client/sse_parser.h"

#include "base/text.h"

#include <event2/buffer.h>
#include <string.h>

struct SseParser {
    SseHandler *handler;
    void *context;
    struct evbuffer *line; /* the line so far */
    struct evbuffer *data; /* the event's data lines so far, each ended by LF */
    char *name;
    bool after_cr; /* so an LF that follows belongs to the same line ending */
    bool overflowed;
};

SseParser *sse_parser_new(SseHandler *handler, void *context) {
    return NEW(SseParser, .handler = handler, .context = context, .line = allocated(evbuffer_new()),
               .data = allocated(evbuffer_new()));
}

void sse_parser_free(SseParser *parser) {
    if (!parser)
        return;
    evbuffer_free(parser->line);
    evbuffer_free(parser->data);
    free(parser->name);
    free(parser);
}

static void dispatch_event(SseParser *parser) {
    size_t size = evbuffer_get_length(parser->data);
    if (size) {
        char *data = allocated(evbuffer_pullup(parser->data, -1));
        data[size - 1] = '\0';
        parser->handler(text_or(parser->name, "message"), data, size - 1, parser->context);
        evbuffer_drain(parser->data, size);
    }
    text_replace(&parser->name, NULL);
}

/* The value if the line is "FIELD", "FIELD:VALUE" or "FIELD: VALUE", and otherwise NULL. */
static const char *field_value(const char *line, const char *field) {
    const char *rest = text_after(line, field);
    if (!rest || !*rest)
        return rest;
    return *rest == ':' ? rest + 1 + (rest[1] == ' ') : NULL;
}

static void add_data(SseParser *parser, const char *value, size_t size) {
    parser->overflowed = evbuffer_get_length(parser->data) + size > SSE_MAX_SIZE;
    if (parser->overflowed)
        return;
    evbuffer_add(parser->data, value, size);
    evbuffer_add(parser->data, "\n", 1);
}

static void end_line(SseParser *parser) {
    size_t size = evbuffer_get_length(parser->line);
    evbuffer_add(parser->line, "", 1);
    const char *line = allocated(evbuffer_pullup(parser->line, -1));
    const char *name = field_value(line, "event"), *data = field_value(line, "data");
    if (size == 0)
        dispatch_event(parser);
    else if (name)
        text_replace(&parser->name, name);
    else if (data)
        add_data(parser, data, size - (size_t)(data - line));
    evbuffer_drain(parser->line, size + 1);
}

static size_t length_to_line_end(const char *bytes, size_t size) {
    size_t length = 0;
    while (length < size && bytes[length] != '\r' && bytes[length] != '\n')
        length++;
    return length;
}

bool sse_parser_feed(SseParser *parser, const char *bytes, size_t size) {
    for (size_t at = 0; at < size && !parser->overflowed;) {
        size_t length = length_to_line_end(bytes + at, size - at);
        parser->overflowed = evbuffer_get_length(parser->line) + length > SSE_MAX_SIZE;
        if (parser->overflowed)
            break;
        if (length) {
            evbuffer_add(parser->line, bytes + at, length);
            parser->after_cr = false;
            at += length;
            continue;
        }
        if (!parser->after_cr || bytes[at] != '\n')
            end_line(parser);
        parser->after_cr = bytes[at++] == '\r';
    }
    return !parser->overflowed;
}
