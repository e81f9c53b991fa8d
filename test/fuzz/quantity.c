#include "fuzz.h"

#include "base/quantity.h"

#include <math.h>

/* strtold() reads a quantity without a suffix too, though not exactly. */
static void compare_with_libc(const char *text, Resource resource, int64_t amount) {
    char *end;
    long double expected = strtold(text, &end) * (resource == RESOURCE_CPU ? 1000 : 1);
    assert(*end || fabsl((long double)amount - expected) <= 1 + expected * 1e-15L);
}

static void check(const char *text, Resource resource) {
    int64_t amount = -1, again = -1;
    Error error = {""};
    if (!quantity_parse(text, resource, &amount, &error)) {
        assert(error.message[0]);
        return;
    }
    assert(amount >= 0);
    compare_with_libc(text, resource, amount);
    const QuantityText label = quantity_format(amount, resource);
    assert(!label.text[strspn(label.text, "0123456789mkKMGTPEi")]);
    bool parsed = quantity_parse(label.text, resource, &again, &error);
    assert(parsed && again == amount);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO(free) char *text = fuzz_text(data, size);
    check(text, RESOURCE_CPU);
    check(text, RESOURCE_MEMORY);
    return 0;
}
