/* Exact decimal numbers, as durations and quantities spell them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 Uint128;

/* digits x 10^exponent */
typedef struct Decimal {
    Uint128 digits;
    int exponent;
    bool truncated; /* a digit other than 0 lay beyond the 19 that are kept */
} Decimal;

/* Reads "12", "1.5", "1." or ".5". Returns what follows, or NULL if there is no digit. */
const char *decimal_scan(const char *text, Decimal *number);

/* number x factor, rounded up. Returns false if that exceeds INT64_MAX. */
bool decimal_scale(Decimal number, uint64_t factor, int64_t *result);
