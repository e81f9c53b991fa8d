#include "base/duration.h"

#include "base/decimal.h"

#include <inttypes.h>
#include <string.h>

enum {
    NANOS_PER_MILLI = 1000000
};

static const struct {
    const char *name;
    uint64_t nanos;
} UNITS[] = {
    {"ns", 1},       {"us", 1000},      {"\u00b5s", 1000},  {"\u03bcs", 1000},
    {"ms", 1000000}, {"s", 1000000000}, {"m", 60000000000}, {"h", 3600000000000},
};

/* Reads a number with its unit. Returns what follows, or NULL. */
static const char *scan_term(const char *text, Decimal *number, uint64_t *unit) {
    text = decimal_scan(text, number);
    for (size_t i = 0; text && i < COUNT_OF(UNITS); i++) {
        const char *rest = text_after(text, UNITS[i].name);
        if (rest) {
            *unit = UNITS[i].nanos;
            return rest;
        }
    }
    return NULL;
}

bool duration_parse(const char *text, Millis *duration, Error *error) {
    const char *rest = text + (*text == '+' || *text == '-');
    int64_t total = 0;
    for (bool more = !text_equal(rest, "0"); more; more = *rest) {
        Decimal number;
        uint64_t unit;
        int64_t nanos;
        rest = scan_term(rest, &number, &unit);
        if (!rest)
            return FAIL(error, "\"%.64s\" is not a duration such as 500ms, 30s or 1h30m", text);
        if (!decimal_scale(number, unit, &nanos) || __builtin_add_overflow(total, nanos, &total))
            return FAIL(error, "the duration \"%.64s\" is too long", text);
    }
    if (*text == '-' && total > 0)
        return FAIL(error, "the duration \"%.64s\" is negative", text);
    if (total % NANOS_PER_MILLI)
        return FAIL(error, "\"%.64s\" is not a whole number of milliseconds", text);
    *duration = total / NANOS_PER_MILLI;
    return true;
}

DurationText duration_format(Millis duration) {
    char hours[24] = "", minutes[8] = "", seconds[16] = "";
    if (duration >= HOUR)
        TEXT_PRINT(hours, "%" PRId64 "h", duration / HOUR);
    if (duration % HOUR >= MINUTE)
        TEXT_PRINT(minutes, "%" PRId64 "m", duration % HOUR / MINUTE);
    if (duration > 0 && duration < SECOND)
        TEXT_PRINT(seconds, "%" PRId64 "ms", duration);
    else if (duration % MINUTE || duration == 0)
        TEXT_PRINT(seconds, "%gs", (double)(duration % MINUTE) / SECOND);

    DurationText result;
    TEXT_PRINT(result.text, "%s%s%s", hours, minutes, seconds);
    return result;
}
