#include "base/clock.h"

#include "base/text.h"

#include <ctype.h>
#include <time.h>

static struct timespec read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now;
}

static Millis to_millis(struct timespec time) {
    return time.tv_sec * SECOND + time.tv_nsec / 1000000;
}

Millis clock_wall(void) {
    return to_millis(read_clock(CLOCK_REALTIME));
}

Millis clock_steady(void) {
    return to_millis(read_clock(CLOCK_BOOTTIME));
}

double clock_seconds(void) {
    struct timespec now = read_clock(CLOCK_BOOTTIME);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

Timestamp timestamp_format(Millis instant) {
    Millis fraction = (instant % SECOND + SECOND) % SECOND;
    time_t seconds = (instant - fraction) / SECOND;
    struct tm utc;
    gmtime_r(&seconds, &utc);
    Timestamp stamp;
    TEXT_PRINT(stamp.text, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", utc.tm_year + 1900,
               utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, (int)fraction);
    return stamp;
}

bool timestamp_parse(const char *text, Millis *instant) {
    struct tm date = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &date) : NULL;
    if (!rest)
        return false;

    Millis fraction = 0;
    if (*rest == '.')
        for (Millis unit = 100; isdigit((unsigned char)*++rest); unit /= 10)
            fraction += (*rest - '0') * unit;

    struct tm zone = {0};
    rest = strptime(rest, "%z", &zone);
    if (!rest || *rest)
        return false;
    *instant = (timegm(&date) - zone.tm_gmtoff) * SECOND + fraction;
    return true;
}

Millis backoff_delay(unsigned failures, Millis first, Millis limit) {
    Millis delay = first;
    for (unsigned i = 1; i < failures && delay < limit; i++)
        delay *= 2;
    return millis_min(delay, limit);
}
