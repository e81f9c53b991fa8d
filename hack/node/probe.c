#include "probe.h"

#include "http/client.h"

enum {
    PERIOD = 100
};

struct Probe {
    char *url;
    Timer *timer;
    HttpCall *call;
    Callback *passed;
    void *context;
};

static void on_answer(const HttpResponse *response, void *context) {
    Probe *probe = context;
    probe->call = NULL;
    if (response->status >= 200 && response->status < 400)
        probe->passed(probe->context);
    else
        timer_start(probe->timer, PERIOD);
}

static void ask(void *context) {
    Probe *probe = context;
    probe->call = http_call(&(HttpRequest){.method = "GET",
                                           .url = probe->url,
                                           .timeout = SECOND,
                                           .done = on_answer,
                                           .context = probe});
}

Probe *probe_start(Json *container, const char *ip, Callback *passed, void *context) {
    Json *get = JSON_AT(container, "readinessProbe", "httpGet");
    if (!get)
        return NULL;
    const char *name = JSON_STRING(get, "port");
    int64_t port =
        name ? JSON_INT(json_find(JSON_AT(container, "ports"), "name", name), "containerPort")
             : JSON_INT(get, "port");
    const char *path = text_or(JSON_STRING(get, "path"), "/");

    Probe *probe = NEW(Probe, .passed = passed, .context = context);
    probe->url = text_format("http://%s:%d/%s", ip, (int)port, path + (*path == '/'));
    probe->timer = timer_new(ask, probe);
    timer_start(probe->timer,
                JSON_INT(container, "readinessProbe", "initialDelaySeconds") * SECOND);
    return probe;
}

void probe_free(Probe *probe) {
    if (!probe)
        return;
    http_call_cancel(probe->call);
    timer_free(probe->timer);
    free(probe->url);
    free(probe);
}
