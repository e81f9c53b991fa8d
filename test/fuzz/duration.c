#include "fuzz.h"

#include "base/duration.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO(free) char *text = fuzz_text(data, size);
    Millis duration = -1, again = -1;
    Error error = {""};
    if (!duration_parse(text, &duration, &error)) {
        assert(duration == -1 && error.message[0]);
        return 0;
    }
    assert(duration >= 0 && duration < NEVER);
    bool parsed = duration_parse(duration_format(duration).text, &again, &error);
    assert(parsed && again == duration);

    /* Terms add up. */
    AUTO(free) char *longer = text_format("%s1ms", text);
    if (duration > 0 && duration_parse(longer, &again, &error))
        assert(again == duration + 1);
    return 0;
}
