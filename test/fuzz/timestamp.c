#include "fuzz.h"

#include "base/clock.h"

#define YEAR_0 ((Millis)-62167219200000)
#define YEAR_10000 ((Millis)253402300800000)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO(free) char *text = fuzz_text(data, size);
    Millis instant = 0, again = 0;
    if (!timestamp_parse(text, &instant))
        return 0;
    /* An offset can carry an instant out of the years that have four digits. */
    assert(instant > YEAR_0 - 100 * HOUR && instant < YEAR_10000 + 100 * HOUR);
    if (instant < YEAR_0 || instant >= YEAR_10000)
        return 0;
    bool parsed = timestamp_parse(timestamp_format(instant).text, &again);
    assert(parsed && again == instant);
    return 0;
}
