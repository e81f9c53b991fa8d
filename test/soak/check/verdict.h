/* The breaches found, and the figures of the run. */
#pragma once

#include "base/clock.h"
#include "base/json.h"

typedef enum Rule {
    RULE_EXCLUSIVE,   /* promise 1 */
    RULE_EXACT,       /* promise 2 */
    RULE_CAPPED,      /* promise 3 */
    RULE_UNDISTURBED, /* promise 4 */
    RULE_FLOOR,       /* promise 5 */
    RULE_NO_LEAK,     /* promise 6 */
    RULE_DURABLE,     /* promise 7 */
    RULE_LIFECYCLE,
    RULE_PROCESSES,
} Rule;

/* `at` is on the wall clock. */
#define REQUIRE(condition, rule, at, ...) \
    (verdict_count(rule), (condition) ? (void)0 : verdict_breach(rule, at, __VA_ARGS__))

void verdict_count(Rule rule);
PRINTF_LIKE(3) void verdict_breach(Rule rule, Millis at, const char *format, ...);

/* Counts one more of something, for the report. */
void tally(const char *group, const char *name);

/* Prints the report. Returns whether every rule was put to the test, and held. */
bool verdict_report(void);

/* Calls `visit` with each line of a record. */
void read_record(const char *name, void (*visit)(Json *line));
