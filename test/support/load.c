#include "support/load.h"

#include "support/scratch.h"
#include "support/wait.h"

typedef enum LoadStep {
    LOAD_PAUSING,
    LOAD_ASKING,
    LOAD_WORKING,
    LOAD_RELEASING,
} LoadStep;

typedef struct LoadClient {
    LoadStep step;
    Millis until; /* the end of its pause, its patience or its session */
    Call *call;
    Session session;
    size_t shim;
} LoadClient;

Load *load_start(const LoadOptions *options) {
    Load *load = scratch_keep(NEW(Load, .options = *options), free);
    load->clients = scratch_keep(memory_zeroed((size_t)options->clients, sizeof(LoadClient)), free);
    for (int i = 0; i < options->clients; i++)
        load->clients[i].session.org =
            options->orgs ? str("%s%d", options->org, i % options->orgs) : options->org;
    load_advance(load);
    return load;
}

static void enter(LoadClient *client, LoadStep step, Millis duration) {
    client->step = step;
    client->until = clock_steady() + duration;
}

static void ask(const LoadOptions *options, LoadClient *client) {
    client->shim = client->shim + 1 < COUNT_OF(options->shims) && options->shims[client->shim + 1]
                       ? client->shim + 1
                       : 0;
    client->call =
        shim_post(options->shims[client->shim], client->session.org, "sessions", options->body);
    enter(client, LOAD_ASKING, options->patience ? options->patience : NEVER);
}

static void await_answer(Load *load, LoadClient *client) {
    if (client->call->done && client->call->status == 201) {
        client->session.id = JSON_STRING(client->call->json, "id");
        load->sessions++;
        enter(client, LOAD_WORKING, load->options.session);
    } else if (client->call->done) {
        load->refusals++;
        enter(client, LOAD_PAUSING, load->options.pause);
    } else if (clock_steady() >= client->until) {
        call_leave(client->call);
        load->hang_ups++;
        enter(client, LOAD_PAUSING, 0);
    }
}

static void advance(Load *load, LoadClient *client) {
    if (client->step == LOAD_ASKING)
        await_answer(load, client);
    bool due = clock_steady() >= client->until;
    if (client->step == LOAD_WORKING && due) {
        client->call = start_release(load->options.shims[client->shim], client->session);
        enter(client, LOAD_RELEASING, 0);
    } else if (client->step == LOAD_RELEASING && client->call->done) {
        enter(client, LOAD_PAUSING, 0);
    }
    if (client->step == LOAD_PAUSING && due && !load->stopping)
        ask(&load->options, client);
}

bool load_advance(Load *load) {
    calls_advance(0);
    for (int i = 0; i < load->options.clients; i++)
        advance(load, &load->clients[i]);
    return true;
}

void load_await_sessions(Load *load, int sessions) {
    for (Millis end = clock_steady() + PATIENCE; load_advance(load) && load->sessions < sessions;
         wait_turn())
        cr_assert_lt(clock_steady(), end, "only %d sessions, and %d refusals", load->sessions,
                     load->refusals);
}

static bool is_at_rest(const Load *load) {
    for (int i = 0; i < load->options.clients; i++)
        if (load->clients[i].step != LOAD_PAUSING)
            return false;
    return true;
}

void load_stop(Load *load) {
    load->stopping = true;
    EVENTUALLY(load_advance(load) && is_at_rest(load));
}
