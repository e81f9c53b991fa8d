#include "support/call.h"

#include "client/sse_parser.h"
#include "support/scratch.h"
#include "support/wait.h"

#include <curl/curl.h>
#include <string.h>

typedef struct TestTransfer {
    Call call; /* first, so that a Call pointer can be cast back */
    CURL *easy;
    struct curl_slist *headers;
    char *body;
    size_t size;
    SseParser *events;
} TestTransfer;

static CURLM *multi;

static Json *parse(const char *text, size_t length) {
    return json_parse(text, length, JSON_MAX_OBJECT_DEPTH, &(Error){0});
}

static void add_event(const char *name, const char *data, size_t size, void *events) {
    json_append(events, JSON_OBJECT({"event", json_string(name)}, {"data", parse(data, size)}));
}

static void note_status(TestTransfer *transfer) {
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    transfer->call.status = (int)status;
}

static size_t on_data(const char *data, size_t one, size_t size, void *context) {
    (void)one;
    TestTransfer *transfer = context;
    transfer->call.text = transfer->body =
        memory_resize(transfer->body, transfer->size + size + 1, 1);
    memcpy(transfer->body + transfer->size, data, size);
    transfer->size += size;
    transfer->body[transfer->size] = '\0';
    note_status(transfer);
    sse_parser_feed(transfer->events, data, size);
    return size;
}

static void finish(TestTransfer *transfer, CURLcode result) {
    Call *call = &transfer->call;
    size_t events = json_count(call->events);
    note_status(transfer);
    call_leave(call);
    call->json = events ? JSON_AT(json_item(call->events, events - 1), "data")
                        : scratch_tree(parse(call->text, transfer->size));
    if (result != CURLE_OK && !transfer->size)
        call->text = curl_easy_strerror(result);
}

void calls_advance(Millis limit) {
    int count;
    if (!multi)
        multi = allocated(curl_multi_init());
    curl_multi_poll(multi, NULL, 0, (int)limit, NULL);
    curl_multi_perform(multi, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(multi, &count));) {
        char *transfer;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        finish((TestTransfer *)transfer, message->data.result);
    }
}

static void transfer_free(void *context) {
    TestTransfer *transfer = context;
    call_leave(&transfer->call);
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    json_free(transfer->call.events);
    sse_parser_free(transfer->events);
    free(transfer->body);
    free(transfer);
}

static struct curl_slist *headers_of(const CallOptions *options) {
    const char *lines[] = {
        "Expect:",
        options->header,
        options->stream ? "Accept: text/event-stream" : NULL,
        options->token ? str("Authorization: Bearer %s", options->token) : NULL,
        options->body ? str("Content-Type: %s", text_or(options->type, "application/json")) : NULL,
    };
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (lines[i])
            headers = allocated(curl_slist_append(headers, lines[i]));
    return headers;
}

Call *call_start(const CallOptions *options) {
    CURL *easy = allocated(curl_easy_init());
    TestTransfer *transfer = NEW(TestTransfer, .call = {.text = "", .events = json_empty_array()},
                                 .easy = easy, .headers = headers_of(options));
    transfer->events = sse_parser_new(add_event, transfer->call.events);
    curl_easy_setopt(easy, CURLOPT_URL, options->url);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L); /* a stopping shim waits for idle ones */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, text_or(options->method, "GET"));
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    if (options->body)
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, options->body);
    if (options->ca)
        curl_easy_setopt(easy, CURLOPT_CAINFO, options->ca);

    calls_advance(0);
    curl_multi_add_handle(multi, easy);
    return scratch_keep(transfer, transfer_free);
}

Call *call_wait(Call *call) {
    for (Millis deadline = clock_steady() + PATIENCE; !call->done; wait_turn()) {
        if (clock_steady() < deadline)
            continue;
        char *url;
        curl_easy_getinfo(((TestTransfer *)call)->easy, CURLINFO_EFFECTIVE_URL, &url);
        fail_test("%s did not finish; it sent \"%s\"", url, call->text);
    }
    return call;
}

void call_leave(Call *call) {
    if (!call->done)
        curl_multi_remove_handle(multi, ((TestTransfer *)call)->easy);
    call->done = true;
}

const char *call_header(Call *call, const char *name) {
    struct curl_header *header;
    if (curl_easy_header(((TestTransfer *)call)->easy, name, 0, CURLH_HEADER, -1, &header) !=
        CURLHE_OK)
        return NULL;
    return str("%s", header->value);
}

Json *call_events(const Call *call, const char *name) {
    Json *found = scratch_tree(json_empty_array());
    JSON_FOREACH(event, call->events)
        if (text_equal(JSON_STRING(event, "event"), name))
            json_append(found, json_object_get(JSON_AT(event, "data")));
    return found;
}

Json *call_await(Call *call, const char *name) {
    for (Millis deadline = clock_steady() + PATIENCE;; wait_turn()) {
        Json *event = json_find(call->events, "event", name);
        if (event)
            return JSON_AT(event, "data");
        if (call->done || clock_steady() > deadline)
            fail_test("no `%s` event came; the answer is %d \"%s\"", name, call->status,
                      call->text);
    }
}
