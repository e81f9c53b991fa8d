#include "admission/route.h"

#include <string.h>

/* Copies the next segment, or "" if it does not fit, and returns what follows it. */
static const char *take_segment(const char *path, char *segment, size_t size) {
    size_t length = strcspn(path, "/"), kept = length < size ? length : 0;
    memcpy(segment, path, kept);
    segment[kept] = '\0';
    return path + length;
}

static RefusalCode choose(Route *route, const char *method, const char *allowed,
                          Endpoint endpoint) {
    route->endpoint = endpoint;
    route->allow = allowed;
    return text_equal(method, allowed) ? REFUSAL_NONE : REFUSAL_METHOD_NOT_ALLOWED;
}

static RefusalCode parse_call(const char *method, const char *rest, Route *route) {
    if (text_equal(rest, "/ready")) {
        route->allow = "GET, POST";
        bool reads = text_equal(method, "GET") || text_equal(method, "HEAD");
        route->endpoint = reads ? ENDPOINT_GET_READY : ENDPOINT_AWAIT_READY;
        return reads || text_equal(method, "POST") ? REFUSAL_NONE : REFUSAL_METHOD_NOT_ALLOWED;
    }
    if (text_equal(rest, "/sessions"))
        return choose(route, method, "POST", ENDPOINT_ACQUIRE);

    rest = text_after(rest, "/sessions/");
    if (!rest || !*rest)
        return REFUSAL_NOT_FOUND;
    rest = take_segment(rest, route->session, sizeof route->session);
    if (text_equal(rest, "/renew"))
        return choose(route, method, "POST", ENDPOINT_RENEW);
    return *rest ? REFUSAL_NOT_FOUND : choose(route, method, "DELETE", ENDPOINT_RELEASE);
}

RefusalCode route_parse(const char *method, const char *path, Route *route) {
    route->session[0] = '\0';
    const char *rest = text_after(path, "/v1/namespaces/");
    if (rest)
        rest = text_after(take_segment(rest, route->namespace, sizeof route->namespace), "/orgs/");
    if (!rest)
        return REFUSAL_NOT_FOUND;
    RefusalCode refusal =
        parse_call(method, take_segment(rest, route->org, sizeof route->org), route);
    if (refusal)
        return refusal;
    return text_is_name(route->namespace, NAME_LIMIT) && text_is_name(route->org, NAME_LIMIT)
               ? REFUSAL_NONE
               : REFUSAL_ORG_NOT_FOUND;
}

Refusal route_notice(const Route *route, RefusalCode refusal) {
    if (refusal == REFUSAL_METHOD_NOT_ALLOWED)
        return refusal_new(refusal, NULL, "this path takes %s", route->allow);
    if (refusal == REFUSAL_ORG_NOT_FOUND)
        return refusal_new(
            refusal, NULL,
            "the names of a namespace and an org have at most 63 lower-case letters, "
            "digits, dashes and dots");
    return refusal_new(refusal, NULL,
                       "no such path; there are /ready and /sessions under "
                       "/v1/namespaces/{namespace}/orgs/{org}");
}
