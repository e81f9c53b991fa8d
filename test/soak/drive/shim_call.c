#include "shim_call.h"

#include "record.h"
#include "servers.h"

#include "http/client.h"

#include <event2/buffer.h>

struct ShimCall {
    SoakServer *shim;
    HttpCall *http;
    struct evbuffer *input;
    Json *last; /* the data of a stream's latest event, unless that was a session */
    ShimHeard *heard;
    void *context;
};

/* Shims that race for one org's workers cost the API server twice the calls, so a busy org mostly
 * keeps to one. */
static SoakServer *choose_shim(const Tenant *tenant, Dice *dice) {
    SoakServer *shims = servers + CONTROLLERS;
    bool roams = tenant->temper != TEMPER_BUSY || dice_roll(dice, 10) == 0;
    long first = roams ? dice_roll(dice, SHIMS) : tenant - TENANTS;
    for (long i = 0; i < SHIMS; i++)
        if (shims[(first + i) % SHIMS].url)
            return &shims[(first + i) % SHIMS];
    give_up("all shims have ended");
}

void shim_call_hang_up(ShimCall *call) {
    if (!call)
        return;
    http_call_cancel(call->http);
    evbuffer_free(call->input);
    json_free(call->last);
    free(call);
}

static bool on_data(const char *bytes, size_t size, void *context) {
    ShimCall *call = context;
    evbuffer_add(call->input, bytes, size);
    for (char *line; (line = evbuffer_readln(call->input, NULL, EVBUFFER_EOL_LF)); free(line)) {
        const char *text = text_after(line, "data: ");
        AUTO(json_free) Json *data = text ? json_tokener_parse(text) : NULL;
        if (JSON_AT(data, "leaseExpiresAt")) {
            call->heard(HEARD_NEWS, data, call->context);
        } else if (data && !text_equal(JSON_STRING(data, "state"), "STARTING")) {
            json_free(call->last);
            call->last = TAKE(data);
        }
    }
    return true;
}

static void on_done(const HttpResponse *response, void *context) {
    ShimCall *call = context;
    call->http = NULL;
    AUTO(json_free) Json *data = call->last ? TAKE(call->last) : json_tokener_parse(response->body);
    const char *code = JSON_STRING(data, "code");
    if (!response->status || text_equal(code, "unavailable"))
        call->heard(HEARD_NO_VERDICT, data, call->context);
    else
        call->heard(code ? HEARD_REFUSAL : HEARD_SUCCESS, data, call->context);
    shim_call_hang_up(call);
}

ShimCall *shim_call(const ShimRequest *request) {
    ShimCall *call = NEW(ShimCall, .shim = choose_shim(request->tenant, request->dice),
                         .input = allocated(evbuffer_new()), .heard = request->heard,
                         .context = request->context);
    AUTO(free)
    char *url = text_format("%s/v1/namespaces/default/orgs/%s/%s", call->shim->url,
                            request->tenant->org, request->path);
    const char *const headers[] = {"Content-Type: application/json",
                                   request->stream ? "Accept: text/event-stream" : NULL, NULL};
    call->http = http_call(&(HttpRequest){.method = request->method,
                                          .url = url,
                                          .headers = headers,
                                          .body = request->body,
                                          .timeout = request->timeout,
                                          .data = request->stream ? on_data : NULL,
                                          .done = on_done,
                                          .context = call});
    return call;
}

const char *shim_call_server(const ShimCall *call) {
    return call->shim->name;
}
