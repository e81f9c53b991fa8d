/* Cuts a list or a watch into its objects as the bytes arrive, however they are split. */
#pragma once

#include "base/json.h"

typedef struct Framer Framer;

typedef enum Framing {
    FRAMING_LIST,  /* one object, whose array holds the items */
    FRAMING_WATCH, /* one object after another */
} Framing;

/* The API server stores no object above 1.5 MiB, but JSON's escapes can make one far longer. */
enum {
    FRAME_MAX_SIZE = 16 << 20
};

/* Gets the text of one object, not yet checked. Returning false ends the feed. */
typedef bool FrameHandler(const char *text, size_t size, void *context, Error *error);

Framer *framer_new(Framing framing, FrameHandler *handler, void *context);
void framer_free(Framer *framer);
DEFINE_AUTO(Framer, framer_free)

/* After a failure the framer can only be freed. */
bool framer_feed(Framer *framer, const char *data, size_t size, Error *error);

/* Whether the input so far ends between two top-level objects. */
bool framer_is_complete(const Framer *framer);

/* The list without its items. While the items are still coming, it has the fields before them. */
Json *framer_envelope(const Framer *framer, Error *error);
