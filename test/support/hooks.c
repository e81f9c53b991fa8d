#include "support/hooks.h"

#include "base/collections.h"
#include "support/harness.h"

typedef struct HookServer HookServer;

typedef struct HangingHookCall {
    HookServer *server;
    HttpExchange *exchange;
    struct HangingHookCall *prev, *next;
} HangingHookCall;

struct HookServer {
    Hooks hooks; /* first, so that a Hooks pointer can be cast back */
    HangingHookCall *hanging;
};

static void forget(void *context) {
    HangingHookCall *hanging = context;
    DL_DELETE(hanging->server->hanging, hanging);
    free(hanging);
}

static void on_request(HttpExchange *exchange, void *context) {
    HookServer *server = context;
    bool is_reset = text_equal(http_path(exchange), "/reset");
    const Hook *hook = is_reset ? &server->hooks.reset : &server->hooks.activate;
    size_t size;
    const char *body = http_body(exchange, &size);
    Json *call = json_parse(body, size, 2, &(Error){0});
    cr_assert(call && text_equal(http_method(exchange), "POST"), "a hook is a POST of JSON");
    json_set(call, "token", json_string(http_bearer_token(exchange)));
    json_append(hook->calls, call);

    if (hook->status != HOOK_HANGS) {
        http_reply(exchange, hook->status, hook->body ? "text/plain" : NULL, hook->body);
        return;
    }
    HangingHookCall *hanging = NEW(HangingHookCall, .server = server, .exchange = exchange);
    DL_APPEND(server->hanging, hanging);
    http_on_leave(exchange, forget, hanging);
}

void hooks_answer_hanging(Hooks *hooks, int status) {
    HangingHookCall *hanging, *next;
    DL_FOREACH_SAFE(((HookServer *)hooks)->hanging, hanging, next) {
        http_reply(hanging->exchange, status, NULL, NULL);
        forget(hanging);
    }
}

static void close_server(void *server) {
    http_server_free(server);
}

HttpServer *test_server_start(bool tls, HttpHandler *handler, void *context) {
    Error error;
    HttpServer *server = http_server_new(&(HttpServerOptions){.name = "test",
                                                              .listen = "127.0.0.1:0",
                                                              .tls = tls,
                                                              .max_body = 1 << 20,
                                                              .max_connections = 256,
                                                              .handler = handler,
                                                              .context = context},
                                         &error);
    if (!server)
        fail_test("%s", error.message);
    scratch_keep(server, close_server);
    if (tls && !http_server_set_certificate(server, file_text(cluster_path("ca.crt")),
                                            file_text(cluster_path("ca.key")), &error))
        fail_test("%s", error.message);
    return server;
}

Hooks *pool_create_hooked(const char *changes) {
    HookServer *server =
        NEW(HookServer, .hooks = {.activate = {.status = 204, .calls = scratch_json("[]")},
                                  .reset = {.status = 204, .calls = scratch_json("[]")}});
    scratch_keep(server, free);
    server->hooks.port = http_server_port(test_server_start(false, on_request, server));

    Json *spec = scratch_json(changes);
    json_set(json_ensure_object(spec, "hooks"), "port", json_int(server->hooks.port));
    Json *pod = json_ensure_object(json_ensure_object(spec, "template"), "spec");
    json_set(json_ensure_object(pod, "containers"), "image", json_string("stand-in/local"));
    pool_create(json_text(spec));
    return &server->hooks;
}
