/* Parses server-sent events (text/event-stream), however the bytes are split. */
#pragma once

#include "base/memory.h"

enum {
    /* For one line, and for the data of one event. */
    SSE_MAX_SIZE = 64 * 1024
};

/* The name is "message" if the event has none. `data` ends in NUL, which `size` does not count. */
typedef void SseHandler(const char *name, const char *data, size_t size, void *context);

typedef struct SseParser SseParser;

SseParser *sse_parser_new(SseHandler *handler, void *context);
void sse_parser_free(SseParser *parser);
DEFINE_AUTO(SseParser, sse_parser_free)

/* Calls the handler, which must not free the parser, for each event that these bytes complete.
 * Returns false once SSE_MAX_SIZE has been exceeded, and from then on. */
bool sse_parser_feed(SseParser *parser, const char *bytes, size_t size);
