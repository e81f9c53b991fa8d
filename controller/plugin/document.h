/* Output for programs. */
#pragma once

#include "base/clock.h"
#include "base/json.h"

/* Whether the value of --output, which may be NULL, asks for a document. */
bool document_is_wanted(const char *format);

/* Prints it as "json" or "yaml", with control characters escaped. */
void document_print(const char *format, Json *document);

/* RFC 3339; null for 0 and for NEVER. */
Json *document_instant(Millis instant);
