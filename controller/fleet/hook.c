#include "fleet/hook.h"

/* Covers the difference between this machine's clock and the worker's. */
#define CLOCK_ALLOWANCE MINUTE

HttpCall *hook_call(const Fleet *fleet, const Worker *worker, TokenPurpose purpose,
                    HookTimeouts timeouts, HttpDone *done, void *context) {
    char *path;
    const char *hook = purpose == TOKEN_ACTIVATE ? worker->activate_hook : worker->reset_hook;
    unsigned port = (unsigned)strtoul(hook, &path, 10);
    AUTO(free) char *url = text_format("http://%s%s", host_port(worker->ip, port).text, path);

    const TokenClaims claims = {purpose, worker->lifecycle.epoch,
                                clock_wall() + timeouts.whole + CLOCK_ALLOWANCE};
    AUTO(free) char *token = token_sign(fleet_worker_key(fleet, worker), worker->uid.text, &claims);
    AUTO(free) char *authorization = text_format("Authorization: Bearer %s", token);
    AUTO(json_free)
    Json *body =
        JSON_OBJECT({"org", json_string(worker->org->name)}, {"worker", json_string(worker->name)},
                    {"epoch", json_int(claims.epoch)});

    /* Pods' addresses are recycled, and thousands of idle connections would help nobody. */
    const char *const headers[] = {authorization, "Content-Type: application/json",
                                   "Connection: close", NULL};
    return http_call(&(HttpRequest){.method = "POST",
                                    .url = url,
                                    .headers = headers,
                                    .body = json_text(body),
                                    .timeout = timeouts.whole,
                                    .connect_timeout = timeouts.connect,
                                    .done = done,
                                    .context = context});
}

Error hook_failure(TokenPurpose purpose, const HttpResponse *response) {
    const char *name = purpose == TOKEN_ACTIVATE ? "activate" : "reset";
    Error error;
    int status = hook_status(response);
    if (status)
        TEXT_PRINT(error.message, "its %s hook answered %d%s", name, status,
                   status / 100 == 3 ? ", and redirects are not followed" : "");
    else
        TEXT_PRINT(error.message, "its %s hook did not answer: %s", name, response->error);
    return error;
}
