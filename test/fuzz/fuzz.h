/* Each NAME.c here is one libFuzzer target, whose seeds are in seeds/NAME. */
#pragma once

#include "base/text.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input with a NUL after it, in a block of just that size. */
static inline char *fuzz_text(const uint8_t *data, size_t size) {
    return memcpy(memory_zeroed(size + 1, 1), data, size);
}

/* Cuts the next line off a text; "" when none is left. */
static inline const char *fuzz_line(char **rest) {
    return text_or(strsep(rest, "\n"), "");
}
