#include "http/proxy_env.h"
#include "support/scratch.h"

#include <criterion/criterion.h>

#define PROXY "http://proxy.test:3128"

static void begin(void) {
    clearenv();
}

TestSuite(proxy_env, .init = begin, .fini = scratch_release_all);

typedef enum ProxyChoice {
    PROXIED,
    DIRECT
} ProxyChoice;

static const struct {
    const char *no_proxy, *host;
    ProxyChoice choice;
} CASES[] = {
    {"", "api.corp", PROXIED},
    {"*", "api.corp", DIRECT},
    {"other, *", "10.1.2.3", DIRECT},
    {"corp", "corp", DIRECT},
    {"corp", "a.b.corp", DIRECT},
    {"corp", "megacorp", PROXIED},
    {".corp", "api.corp", DIRECT},
    {".corp", "corp", PROXIED},
    {"*.corp", "api.corp", DIRECT},
    {"*.corp", "corp", PROXIED},
    {"*corp", "megacorp", PROXIED},
    {"api.*", "api.corp", PROXIED},
    {"corp", "api.corp.", PROXIED},
    {" ,\tAPI.Corp ,", "api.CORP", DIRECT},
    {"other api.corp", "api.corp", PROXIED},
    {"api.corp:6443", "api.corp:6443", DIRECT},
    {"api.corp:6443", "api.corp", PROXIED},
    {"api.corp:443", "api.corp", DIRECT},
    {"api.corp:", "api.corp:6443", DIRECT},
    {"*.corp:6443", "api.corp:6443", DIRECT},
    {":6443", "api.corp:6443", PROXIED},
    {"https://api.corp", "api.corp", PROXIED},
    {"10.1.2.3", "10.1.2.3:6443", DIRECT},
    {"10.1.2.3:443", "10.1.2.3:6443", PROXIED},
    {"2.3", "10.1.2.3", PROXIED},
    {"10.96.0.0/12", "10.111.255.1", DIRECT},
    {"10.96.0.0/12", "10.112.0.1", PROXIED},
    {"10.1.2.9/24", "10.1.2.3", DIRECT},
    {"0.0.0.0/0", "10.1.2.3", DIRECT},
    {"0.0.0.0/0", "api.corp", PROXIED},
    {"0.0.0.0/0", "[fd00::1]", PROXIED},
    {"10.1.2.3/33,10.1.2.3/,10.1.2.3/-1,10.0.0.0/8x,/8", "10.1.2.3", PROXIED},
    {"fd00:0::1", "[fd00::1]:6443", DIRECT},
    {"[fd00::1]:6443", "[fd00::1]:6443", DIRECT},
    {"[fd00::1]:443", "[fd00::1]:6443", PROXIED},
    {"[fd00::1],[,[:,[]:", "[fd00::1]", PROXIED},
    {"fd00::/8", "[fd12::1]", DIRECT},
    {"::/0", "10.1.2.3", PROXIED},
    {"10.0.0.0/8", "[::ffff:10.1.2.3]", DIRECT},
    {"", "localhost:6443", DIRECT},
    {"", "127.8.9.10", DIRECT},
    {"", "[::1]", DIRECT},
    {"", "127.corp", PROXIED},
};

Test(proxy_env, matches_no_proxy_as_go_does) {
    setenv("HTTPS_PROXY", PROXY, true);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        setenv("NO_PROXY", CASES[i].no_proxy, true);
        bool direct = !proxy_from_environment(str("https://%s/api?limit=1", CASES[i].host));
        cr_expect(direct == (CASES[i].choice == DIRECT), "NO_PROXY=%s and %s", CASES[i].no_proxy,
                  CASES[i].host);
    }
}

Test(proxy_env, reads_the_variable_of_the_urls_scheme_and_never_all_proxy) {
    setenv("ALL_PROXY", "all", true);
    setenv("HTTP_PROXY", PROXY, true);
    cr_assert_null(proxy_from_environment("https://api.corp"));
    ASSERT_TEXT(proxy_from_environment("http://api.corp"), PROXY);
}

Test(proxy_env, prefers_the_upper_case_variable_unless_it_is_empty) {
    setenv("https_proxy", "lower", true);
    setenv("HTTPS_PROXY", "upper", true);
    setenv("no_proxy", "corp", true);
    setenv("NO_PROXY", "other", true);
    ASSERT_TEXT(proxy_from_environment("https://api.corp"), "upper");
    setenv("HTTPS_PROXY", "", true);
    ASSERT_TEXT(proxy_from_environment("https://api.corp"), "lower");
    setenv("NO_PROXY", "", true);
    cr_assert_null(proxy_from_environment("https://api.corp"));
}
