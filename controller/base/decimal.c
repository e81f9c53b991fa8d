#include "base/decimal.h"

#include <ctype.h>
#include <stddef.h>

const char *decimal_scan(const char *text, Decimal *number) {
    Decimal read = {0};
    bool any_digit = false, in_fraction = false;
    for (;; text++) {
        if (*text == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!isdigit((unsigned char)*text))
            break;
        any_digit = true;
        if (read.digits < UINT64_C(1000000000000000000)) {
            read.digits = read.digits * 10 + (unsigned)(*text - '0');
            read.exponent -= in_fraction;
        } else {
            read.truncated |= *text != '0';
            read.exponent += !in_fraction;
        }
    }
    if (!any_digit)
        return NULL;
    *number = read;
    return text;
}

bool decimal_scale(Decimal number, uint64_t factor, int64_t *result) {
    Uint128 value = number.digits * factor;
    bool inexact = number.truncated;
    for (; number.exponent < 0 && value > 0; number.exponent++) {
        inexact |= value % 10 != 0;
        value /= 10;
    }
    for (; number.exponent > 0 && value > 0 && value <= INT64_MAX; number.exponent--)
        value *= 10;
    value += inexact;
    if (value > INT64_MAX)
        return false;
    *result = (int64_t)value;
    return true;
}
