/* The input is a call to the shim: a line each for its method, path and query, and then its body.
 */
#include "fuzz.h"

#include "api/params.h"
#include "api/route.h"
#include "base/duration.h"

static void check_route(const Route *route, const char *path) {
    assert(text_is_name(route->namespace, NAME_LIMIT) && text_is_name(route->org, NAME_LIMIT));
    AUTO(free) char *base = text_format("/v1/namespaces/%s/orgs/%s/", route->namespace, route->org);
    const char *pattern = route->endpoint->path, *call = text_after(path, base);
    const char *suffix = text_after(pattern, "/sessions/{id}");
    if (suffix) {
        const char *rest = text_after(text_after(call, "sessions/"), route->session);
        assert(rest && (!route->session[0] || text_equal(rest, suffix)));
    } else {
        assert(text_equal(call, pattern + 1));
    }
}

/* Spelled out again, the same options mean the same. */
static void check_acquisition(const Endpoint *endpoint, const Params *params) {
    AUTO(json_free) Json *body = profile_encode(params->profile);
    if (!params->profile.cpu)
        json_object_object_del(body, "cpu");
    if (!params->profile.memory)
        json_object_object_del(body, "memory");
    if (params->ttl != TTL_INHERITED)
        json_set(body, "ttl", json_string(duration_format(params->ttl).text));
    json_set(body, "timeout", json_string(duration_format(params->timeout).text));
    json_set(body, "queue", json_boolean(params->queue));
    json_set(body, "hold", json_boolean(params->hold));
    const char *text = json_text(body);
    Params again;
    bool parsed = params_parse(endpoint, text, strlen(text), "", &again, &(Error){""});
    assert(parsed && profile_equal(again.profile, params->profile) && again.ttl == params->ttl &&
           again.timeout == params->timeout && again.queue == params->queue &&
           again.hold == params->hold);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO(free) char *text = fuzz_text(data, size);
    char *rest = text;
    const char *method = fuzz_line(&rest), *path = fuzz_line(&rest), *query = fuzz_line(&rest);
    size_t start = rest ? (size_t)(rest - text) : size;
    Route route = {0};
    const Refusal refusal = route_parse(method, path, &route);
    if (refusal.code) {
        assert(refusal.message[0]);
        return 0;
    }
    check_route(&route, path);

    Params params;
    Error error = {""};
    if (!params_parse(route.endpoint, (const char *)data + start, size - start, query, &params,
                      &error)) {
        assert(error.message[0]);
        return 0;
    }
    assert(params.timeout > 0 && params.timeout <= LONGEST_TIMEOUT);
    assert(params.discard == (route.endpoint->permission == PERMISSION_SESSION_DELETE &&
                              text_equal(query, "discard=true")));
    if (route.endpoint->permission == PERMISSION_SESSION_CREATE)
        check_acquisition(route.endpoint, &params);
    else
        assert(!params.queue && !params.profile.cpu && !params.profile.memory);
    return 0;
}
