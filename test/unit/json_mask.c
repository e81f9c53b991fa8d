#include "base/json_mask.h"
#include "support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(field_mask, .fini = scratch_release_all);

static const JsonFieldMask WANTED[] = {
    {"a", NULL}, {"list", JSON_FIELDS({"name", NULL})}, {NULL, NULL}};

#define TEXT                                                                                       \
    " {\"ab\": \"\\\\\", \"skip\": {\"a\": [\"}\\\"]\", {}]}, \"a\" : {\"b\": [1, \"\\\"\"]},\r\n" \
    "\"list\": [{\"x\": 1, \"name\": \"n\", \"y\": null}, {}, 7, [{\"x\": 1}]], \"\": true}\n"

static Error error;

/* The copy has no NUL after it, so the sanitizers see a read past the end. */
static const char *masked(const char *text, size_t size) {
    AUTO(free) char *copy = memory_copy(text, size);
    Json *json = scratch_tree(json_parse_masked(WANTED, copy, size, &error));
    return json ? json_text(json) : NULL;
}

Test(field_mask, keeps_the_named_members_and_no_others) {
    ASSERT_TEXT(masked(TEXT, strlen(TEXT)),
                "{\"a\":{\"b\":[1,\"\\\"\"]},\"list\":[{\"name\":\"n\"},{},7,[{\"x\":1}]]}");
}

Test(field_mask, refuses_a_text_that_is_cut_short_anywhere) {
    for (size_t size = 1; size < strlen(TEXT) - 1; size++)
        cr_assert_null(masked(TEXT, size), "at %zu", size);
}

Test(field_mask, refuses_broken_structure_and_broken_wanted_values) {
    static const char *const BROKEN[] = {"{\"a\": tru}", "{\"a\":}",     "{\"a\" 1}",
                                         "{\"b\": 1,}",  "{\"a\": 1} x", "{\"list\": [1,]}",
                                         "<html>"};
    for (size_t i = 0; i < COUNT_OF(BROKEN); i++) {
        cr_assert_null(masked(BROKEN[i], strlen(BROKEN[i])), "%s", BROKEN[i]);
        ASSERT_CONTAINS(error.message, "invalid JSON");
    }
}

Test(field_mask, agrees_with_a_whole_parse_on_mutated_texts) {
    static const char BYTES[] = "{}[]\",:\\ a1";
    srand48(1);
    for (int round = 0; round < 20000; round++) {
        char text[] = TEXT;
        for (int i = 0; i < 2; i++)
            text[(size_t)lrand48() % strlen(TEXT)] = BYTES[(size_t)lrand48() % strlen(BYTES)];
        AUTO(json_free) Json *whole = json_parse_masked(NULL, text, strlen(text), &error);
        AUTO(json_free) Json *part = json_parse_masked(WANTED, text, strlen(text), &error);
        cr_assert(!whole || (part && json_object_equal(JSON_AT(whole, "a"), JSON_AT(part, "a"))),
                  "%s", text);
    }
}
