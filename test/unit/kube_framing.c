#include "kube/framing.h"
#include "support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(framing, .fini = scratch_release_all);

#define TRICKY "{\"a\":\"}\\\"{\\\\\",\"b\":[{\"c\":\"\xF0\x9F\x94\xA5\\ud83d\\udd25\"}]}"
#define HEAD "{\"kind\":\"[{\",\"metadata\":{\"continue\":\"x\",\"more\":{\"list\":[{}]}},"

static const char *frames;
static Error error;

static bool keep(const char *text, size_t size, void *context, Error *unused) {
    (void)context, (void)unused;
    frames = str("%s%.*s|", frames, (int)size, text);
    return true;
}

static void release_framer(void *framer) {
    framer_free(framer);
}

static Framer *fresh(Framing framing) {
    frames = "";
    return scratch_keep(framer_new(framing, keep, NULL), release_framer);
}

static Framer *fed(Framing framing, const char *text, size_t first, size_t second) {
    Framer *framer = fresh(framing);
    cr_assert(framer_feed(framer, text, first, &error) &&
                  framer_feed(framer, text + first, second - first, &error) &&
                  framer_feed(framer, text + second, strlen(text) - second, &error),
              "%s", error.message);
    return framer;
}

Test(framing, finds_the_same_events_wherever_a_watch_is_cut) {
    const char *text = TRICKY "\n{}\r\n" TRICKY;
    for (size_t first = 0; first <= strlen(text); first++) {
        for (size_t second = first; second <= strlen(text); second += 3) {
            cr_assert(framer_is_complete(fed(FRAMING_WATCH, text, first, second)));
            ASSERT_TEXT(frames, TRICKY "|{}|" TRICKY "|");
        }
    }
}

Test(framing, parts_a_list_into_items_and_envelope_wherever_it_is_cut) {
    const char *text = HEAD "\"items\": [\n" TRICKY " , {}],\"last\":1}\n";
    for (size_t cut = 0; cut < strlen(text); cut++) {
        Framer *framer = fed(FRAMING_LIST, text, cut, cut + 1);
        ASSERT_TEXT(frames, TRICKY "|{}|");
        ASSERT_TEXT(json_text(scratch_tree(framer_envelope(framer, &error))),
                    HEAD "\"items\":[],\"last\":1}");
    }
}

Test(framing, shows_the_head_of_a_list_before_its_end) {
    Framer *framer = fed(FRAMING_LIST, HEAD "\"items\":[{},{\"a", 0, 0);
    cr_assert_not(framer_is_complete(framer));
    ASSERT_TEXT(JSON_STRING(scratch_tree(framer_envelope(framer, &error)), "metadata", "continue"),
                "x");
}

Test(framing, takes_null_for_no_items) {
    Framer *framer = fed(FRAMING_LIST, "{\"items\":null}", 0, 0);
    cr_assert(framer_is_complete(framer));
    ASSERT_TEXT(frames, "");
}

Test(framing, refuses_what_is_not_an_object) {
    cr_assert_not(framer_feed(fresh(FRAMING_LIST), "<html>", 6, &error));
    ASSERT_CONTAINS(error.message, "0x3c");
    cr_assert_not(framer_feed(fresh(FRAMING_WATCH), "{}}", 3, &error));
    cr_assert_not(framer_feed(fresh(FRAMING_LIST), "{\"items\":[1]}", 13, &error));
}

Test(framing, gives_up_on_an_endless_event) {
    static char filler[1 << 16];
    memset(filler, ' ', sizeof filler);
    Framer *framer = fed(FRAMING_WATCH, "{", 0, 0);
    size_t taken = 0;
    while (taken <= FRAME_MAX_SIZE && framer_feed(framer, filler, sizeof filler, &error))
        taken += sizeof filler;
    cr_assert(taken < FRAME_MAX_SIZE);
    ASSERT_CONTAINS(error.message, "larger than 16 MiB");
}
