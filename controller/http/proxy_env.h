/* Chooses a proxy from HTTPS_PROXY, HTTP_PROXY and NO_PROXY by Go's rules, as kubectl does.
 * libcurl's own differ: it knows no "*.corp" and no ports, prefers the lower-case variables, and
 * reads ALL_PROXY. */
#pragma once

/* The variable's value, or NULL if the URL is to be reached directly. */
const char *proxy_from_environment(const char *url);
