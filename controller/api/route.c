#include "api/route.h"

#include <string.h>

/* Copies the next segment, or "" if it does not fit, and returns what follows it. */
static const char *take_segment(const char *path, char *segment, size_t size) {
    size_t length = strcspn(path, "/"), kept = length < size ? length : 0;
    memcpy(segment, path, kept);
    segment[kept] = '\0';
    return path + length;
}

static bool path_matches(const char *pattern, const char *path, Route *route) {
    size_t fixed = strcspn(pattern, "{");
    if (!pattern[fixed])
        return text_equal(pattern, path);
    return strncmp(pattern, path, fixed) == 0 && path[fixed] &&
           text_equal(take_segment(path + fixed, route->session, sizeof route->session),
                      pattern + fixed + strlen("{id}"));
}

static void find_endpoint(const char *method, const char *path, Route *route) {
    const char *asked = text_equal(method, "HEAD") ? "GET" : method;
    for (const Endpoint *endpoint = ENDPOINTS; endpoint->method; endpoint++) {
        if (!path_matches(endpoint->path, path, route))
            continue;
        if (text_equal(endpoint->method, asked)) {
            route->endpoint = endpoint;
            return;
        }
        size_t used = strlen(route->allow);
        text_print(route->allow + used, sizeof route->allow - used, "%s%s", used ? ", " : "",
                   endpoint->method);
    }
}

Refusal route_parse(const char *method, const char *path, Route *route) {
    const char *rest = text_after(path, "/v1/namespaces/");
    if (rest)
        rest = text_after(take_segment(rest, route->namespace, sizeof route->namespace), "/orgs/");
    if (rest)
        find_endpoint(method, take_segment(rest, route->org, sizeof route->org), route);

    if (!route->endpoint && route->allow[0])
        return refusal_new(REFUSAL_METHOD_NOT_ALLOWED, NULL, "this path takes %s", route->allow);
    if (!route->endpoint)
        return refusal_new(REFUSAL_NOT_FOUND, NULL,
                           "no such path; there are /ready and /sessions under "
                           "/v1/namespaces/{namespace}/orgs/{org}");
    if (!text_is_name(route->namespace, NAME_LIMIT) || !text_is_name(route->org, NAME_LIMIT))
        return refusal_new(
            REFUSAL_ORG_NOT_FOUND, NULL,
            "the names of a namespace and an org have at most 63 lower-case letters, "
            "digits, dashes and dots");
    return NO_REFUSAL;
}
