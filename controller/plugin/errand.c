#include "plugin/errand.h"

#include "admission/params.h"

#include <event2/buffer.h>
#include <string.h>

enum {
    MAX_LINE = 64 * 1024,
    MAX_DEPTH = 8
};

static Refusal notice_in(Json *json, const char *message_key) {
    return refusal_new(refusal_code_parse(JSON_STRING(json, "code")), JSON_STRING(json, "reason"),
                       "%s", text_or(JSON_STRING(json, message_key), ""));
}

static void take_line(Errand *errand, const char *line) {
    const char *data = text_after(line, "data: ");
    if (text_after(line, "event: "))
        TEXT_SET(errand->event, text_after(line, "event: "));
    AUTO(json_free)
    Json *json = data ? json_parse(data, strlen(data), MAX_DEPTH, &(Error){0}) : NULL;
    if (!json || errand->done)
        return;
    if (text_equal(errand->event, "status")) {
        errand->status = progress_new(JSON_STRING(json, "reason"), "%s",
                                      text_or(JSON_STRING(json, "message"), ""));
        return;
    }
    errand->done = true;
    if (text_equal(errand->event, "error"))
        errand->problem = notice_in(json, "detail");
    else
        errand->answer = TAKE(json);
}

static bool on_data(const char *data, size_t size, void *context) {
    Errand *errand = context;
    errand->link->reached = true;
    evbuffer_add(errand->unread, data, size);
    for (char *line; (line = evbuffer_readln(errand->unread, NULL, EVBUFFER_EOL_CRLF)); free(line))
        take_line(errand, line);
    return evbuffer_get_length(errand->unread) <= MAX_LINE;
}

static void on_response(const HttpResponse *response, void *context) {
    Errand *errand = context;
    Link *link = errand->link;
    errand->call = NULL;
    if (errand->done)
        return;
    errand->done = true;
    link->reached |= response->status != 0;
    AUTO(json_free) Json *body = json_parse(response->body, response->size, MAX_DEPTH, &(Error){0});
    if (response->status / 100 == 2 && !errand->unread) {
        errand->answer = body ? TAKE(body) : json_empty_object();
    } else if (JSON_STRING(body, "code")) {
        errand->problem = notice_in(body, "detail");
    } else {
        errand->problem = refusal_new(
            REFUSAL_NONE, NULL, "no answer from a shim at %s: %s", link->url,
            text_or(response->error, short_text("HTTP status %d", response->status).text));
    }
    if (errand->problem.code == REFUSAL_UNAUTHENTICATED)
        link_note_stale_token(link);
    if (errand_may_work_later(errand))
        link_note_break(link, errand->generation);
}

Errand *errand_start(Link *link, const ErrandOptions *options) {
    Errand *errand = NEW(Errand, .link = link);
    Error error;
    if (!link_prepare(link, &error)) {
        errand->done = true;
        errand->problem = refusal_new(REFUSAL_NONE, NULL, "%s", error.message);
        return errand;
    }
    errand->generation = link->generation;
    errand->unread = options->stream ? allocated(evbuffer_new()) : NULL;
    AUTO(free)
    char *url = text_format("%s/v1/namespaces/%s/orgs/%s/%s", link->url, options->namespace,
                            options->org, options->path);
    bool remote = text_after(link->server, "https://");
    errand->call = http_call(&(HttpRequest){
        .method = options->method,
        .url = url,
        .headers =
            (const char *const[]){options->stream ? "Accept: text/event-stream"
                                                  : "Accept: application/json",
                                  "Content-Type: application/json", link->authorization, NULL},
        .body = options->body ? json_text(options->body) : NULL,
        .transport = &(HttpTransport){.ca = link->ca,
                                      .server_name = link->server_name,
                                      .proxy = remote ? NULL : ""},
        .timeout = options->timeout,
        .data = options->stream ? on_data : NULL,
        .done = on_response,
        .context = errand,
    });
    return errand;
}

void errand_free(Errand *errand) {
    if (!errand)
        return;
    http_call_cancel(errand->call);
    if (errand->unread)
        evbuffer_free(errand->unread);
    json_free(errand->answer);
    free(errand);
}

/* An `unavailable` that has a reason is about the org, such as its missing pool. */
bool errand_may_work_later(const Errand *errand) {
    const Refusal *problem = &errand->problem;
    return !errand->answer && errand->link->reached &&
           (!problem->code || (problem->code == REFUSAL_UNAVAILABLE && !problem->reason[0]));
}

ShortText errand_failure(const Errand *errand) {
    const Refusal *problem = &errand->problem;
    const Link *link = errand->link;
    if (!problem->code)
        return short_text("%s", problem->message);
    ShortText hint = {""};
    if (problem->code == REFUSAL_UNAUTHENTICATED && !link->account)
        hint = short_text("; name a --service-account");
    else if (problem->code == REFUSAL_FORBIDDEN)
        hint = short_text("; it is that of the service account %s/%s", link->account_namespace,
                          link->account);
    return short_text("%s: %s%s", refusal_code_name(problem->code), problem->message, hint.text);
}

Millis errand_timeout_of(const Command *command, const char *text) {
    Millis timeout;
    Error error;
    if (!duration_parse(text, &timeout, &error))
        flags_usage_error(command, "--timeout: %s", error.message);
    if (!timeout || timeout > LONGEST_TIMEOUT)
        flags_usage_error(command, "--timeout: %s is not between 1ms and %s", text,
                          duration_format(LONGEST_TIMEOUT).text);
    return timeout;
}
