/* Durations, quantities and timestamps. */
#include "base/duration.h"
#include "base/quantity.h"
#include "support/scratch.h"

#include <criterion/criterion.h>

enum {
    ROUNDS = 20000
};

/* Seeded, and of any order of magnitude below the limit. */
static int64_t any_below(int64_t limit) {
    static unsigned short seed[3] = {1, 2, 3};
    int64_t number = ((int64_t)nrand48(seed) << 31 | nrand48(seed)) % limit;
    return number >> (nrand48(seed) % 48);
}

typedef struct NumberSpelling {
    const char *text;
    int64_t value;
} NumberSpelling;

Test(duration, reads_what_go_reads) {
    static const NumberSpelling CASES[] = {
        {"0", 0},           {"-0s", 0},       {"+5s", 5000},
        {"1h30m", 5400000}, {"1.5s", 1500},   {".5m", 30000},
        {"1.s", 1000},      {"1000us", 1},    {"0.001s", 1},
        {"2000\u00b5s", 2}, {"1s1s", 2000},   {"500us500us", 1},
        {"1000000ns", 1},   {"0.1h", 360000}, {"2562047h", 2562047 * HOUR}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Millis duration = -1;
        Error error;
        cr_assert(duration_parse(CASES[i].text, &duration, &error), "%s", error.message);
        ASSERT_COUNT(duration, CASES[i].value);
    }
}

Test(duration, names_the_value_and_the_cause_of_a_refusal) {
    static const char *const CASES[][2] = {
        {"", "not a duration"},     {"5", "not a duration"},
        {"1d", "not a duration"},   {"5 s", "not a duration"},
        {"1,5s", "not a duration"}, {"s", "not a duration"},
        {"5S", "not a duration"},   {"1e3s", "not a duration"},
        {"-1s", "negative"},        {"1.5ms", "whole number"},
        {"2562048h", "too long"},   {"99999999999999999999999999s", "too long"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Millis duration = 7;
        Error error;
        cr_assert_not(duration_parse(CASES[i][0], &duration, &error), "%s", CASES[i][0]);
        ASSERT_CONTAINS(error.message, CASES[i][0]);
        ASSERT_CONTAINS(error.message, CASES[i][1]);
        ASSERT_COUNT(duration, 7);
    }
}

Test(duration, is_spelled_briefly_and_reads_back_exactly) {
    ASSERT_TEXT(duration_format(0).text, "0s");
    ASSERT_TEXT(duration_format(250).text, "250ms");
    ASSERT_TEXT(duration_format(90 * MINUTE).text, "1h30m");
    for (int i = 0; i < ROUNDS; i++) {
        Millis duration = any_below(2562047 * HOUR), read = -1;
        Error error;
        if (!duration_parse(duration_format(duration).text, &read, &error) || read != duration)
            fail_test("%s does not read back", duration_format(duration).text);
    }
}

static void assert_quantities(Resource resource, const NumberSpelling cases[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        int64_t amount = -1;
        Error error;
        cr_assert(quantity_parse(cases[i].text, resource, &amount, &error), "%s", error.message);
        cr_assert(amount == cases[i].value, "%s is read as %ld", cases[i].text, amount);
    }
}

Test(quantity, compares_by_value_and_rounds_up) {
    static const NumberSpelling CPU[] = {
        {"1", 1000}, {"1000m", 1000},  {"0.5", 500}, {".25", 250},    {"1e-3", 1},
        {"1n", 1},   {"1.0001", 1001}, {"+2", 2000}, {"1k", 1000000}, {"-0", 0}};
    static const NumberSpelling MEMORY[] = {{"1Gi", 1 << 30},
                                            {"1024Mi", 1 << 30},
                                            {"0.5Gi", 1 << 29},
                                            {"1G", 1000000000},
                                            {"1E3", 1000},
                                            {"1E", 1000000000000000000},
                                            {"100m", 1},
                                            {"1.00000000000000000001", 2},
                                            {"9223372036854775807", INT64_MAX}};
    assert_quantities(RESOURCE_CPU, CPU, COUNT_OF(CPU));
    assert_quantities(RESOURCE_MEMORY, MEMORY, COUNT_OF(MEMORY));
}

Test(quantity, refuses_other_spellings_and_names_them) {
    static const char *const CASES[] = {"",     "Gi",   "1 Gi",  "1gi",          "1GB",
                                        "1K",   "1,5",  "-1",    "1e",           "8Ei",
                                        "1e19", "0x10", "1.2.3", "1e99999999999"};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        int64_t amount;
        Error error;
        cr_assert_not(quantity_parse(CASES[i], RESOURCE_MEMORY, &amount, &error), "%s", CASES[i]);
        ASSERT_CONTAINS(error.message, CASES[i]);
    }
}

Test(quantity, has_one_spelling_that_reads_back_exactly) {
    ASSERT_TEXT(quantity_format(2000, RESOURCE_CPU).text, "2");
    ASSERT_TEXT(quantity_format(1500, RESOURCE_CPU).text, "1500m");
    ASSERT_TEXT(quantity_format(1536 << 20, RESOURCE_MEMORY).text, "1536Mi");
    ASSERT_TEXT(quantity_format(2000000000, RESOURCE_MEMORY).text, "2G");
    static const int64_t UNITS[] = {1, 1000, 1024, 1000000, 1 << 30};
    for (size_t i = 0; i < ROUNDS; i++) {
        int64_t unit = UNITS[i % COUNT_OF(UNITS)], read = -1;
        int64_t amount = any_below(INT64_MAX / unit) * unit;
        Resource resource = i % 2 ? RESOURCE_CPU : RESOURCE_MEMORY;
        Error error;
        if (!quantity_parse(quantity_format(amount, resource).text, resource, &read, &error) ||
            read != amount)
            fail_test("%s does not read back", quantity_format(amount, resource).text);
    }
}

Test(timestamp, reads_any_precision_and_offset) {
    static const NumberSpelling CASES[] = {
        {"1970-01-01T00:00:01Z", 1000},           {"1970-01-01T00:00:01.5Z", 1500},
        {"1970-01-01T00:00:01.123456789Z", 1123}, {"1970-01-01T02:30:00+02:30", 0},
        {"1970-01-01T00:00:00-01:00", HOUR},      {"2024-02-29T12:00:00Z", 1709208000000}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Millis instant = -1;
        cr_assert(timestamp_parse(CASES[i].text, &instant), "%s", CASES[i].text);
        ASSERT_COUNT(instant, CASES[i].value);
    }
}

Test(timestamp, refuses_what_names_no_instant) {
    static const char *const CASES[] = {NULL,
                                        "",
                                        "2024-01-01",
                                        "2024-01-01T00:00:00",
                                        "2024-13-01T00:00:00Z",
                                        "2024-01-01T00:00:00Z "};
    Millis instant;
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        cr_assert_not(timestamp_parse(CASES[i], &instant), "%s", text_or(CASES[i], "nothing"));
}

Test(timestamp, spells_a_fraction_before_1970) {
    cr_assert_str_eq(timestamp_format(-250).text, "1969-12-31T23:59:59.750Z");
}

Test(timestamp, reads_back_to_the_millisecond) {
    for (int i = 0; i < ROUNDS; i++) {
        Millis instant = any_below(253402300800000), read = -1;
        if (!timestamp_parse(timestamp_format(instant).text, &read) || read != instant)
            fail_test("%s does not read back", timestamp_format(instant).text);
    }
}

Test(backoff, doubles_up_to_its_limit) {
    ASSERT_COUNT(backoff_delay(1, 100, 1000), 100);
    ASSERT_COUNT(backoff_delay(3, 100, 1000), 400);
    ASSERT_COUNT(backoff_delay(UINT32_MAX, 100, 1000), 1000);
}
