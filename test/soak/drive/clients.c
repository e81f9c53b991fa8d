#include "clients.h"

#include "visit.h"

#include "base/loop.h"

#define PAUSE_AFTER_REFUSAL ((Millis)250)

typedef struct Client {
    const Tenant *tenant;
    const Habit *last; /* for one of the last sessions */
    Dice dice;
    Timer *rest;
} Client;

static int active, awaited;
static int64_t sessions;
static bool stopping;

static void on_visited(bool served, void *context) {
    Client *client = context;
    sessions += served;
    if (client->last ? served : stopping) {
        timer_free(client->rest);
        free(client);
        active--;
        return;
    }
    Millis rest = client->last ? 0 : habit_rest(&client->dice, client->tenant->temper);
    timer_start(client->rest, served ? rest : millis_max(rest, PAUSE_AFTER_REFUSAL));
}

static void visit(void *context) {
    Client *client = context;
    visit_start(&(VisitOptions){
        .tenant = client->tenant,
        .habit = client->last ? client->last : habit_choose(&client->dice, client->tenant->temper),
        .dice = &client->dice,
        .awaited = client->last ? &awaited : NULL,
        .done = on_visited,
        .context = client});
}

static void add_clients(const Tenant *tenant, int count, const Habit *last) {
    for (int i = 0; i < count; i++) {
        Client *client = NEW(Client, .tenant = tenant, .last = last, .dice = dice_new());
        client->rest = timer_new(visit, client);
        timer_start(client->rest, 0);
        active++;
        awaited += last != NULL;
    }
}

void clients_start(void) {
    for (const Tenant *tenant = TENANTS; tenant->org; tenant++)
        add_clients(tenant, tenant->clients, NULL);
}

void clients_start_last(void) {
    static const Habit DEFAULT = {"last", .queue = true, .renew = true},
                       SMALL = {"last", .queue = true, .renew = true, .small = true};
    for (const Tenant *tenant = TENANTS; tenant->org; tenant++) {
        add_clients(tenant, tenant->last_default, &DEFAULT);
        add_clients(tenant, tenant->last_small, &SMALL);
    }
}

void clients_stop(void) {
    stopping = true;
}

int clients_active(void) {
    return active;
}

int64_t clients_sessions(void) {
    return sessions;
}
