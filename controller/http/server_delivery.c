/* Finds out whether an answer was lost.
 *
 * The proof of a loss comes with the connection's end. Anything else settles the matter as not
 * lost: the client's next request, which costs a busy client no system call; an acknowledgement,
 * which we look for a few times; or a second without either.
 *
 * Until then the connection is neither closed nor written to. Further bytes, such as TLS's
 * close_notify, could draw a reset from a client that has read the answer and left. */
#include "http/server_private.h"

enum {
    MAX_CHECKS = 6
};

static const Millis FIRST_CHECK_PAUSE = 20;

struct DeliveryWatch {
    DeliveryWatch *prev, *next;
    HttpServer *server;
    HttpConnection *connection; /* NULL once it is settled */
    uint64_t position;          /* where the answer starts in the connection's output */
    Timer *timer;               /* for the next check, and then for the report */
    unsigned checks;
    bool lost;
    HttpDelivery *done;
    void *context;
};

static void report(DeliveryWatch *watch) {
    DL_DELETE(watch->server->deliveries, watch);
    timer_free(watch->timer);
    watch->done(watch->lost, watch->context);
    free(watch);
}

void delivery_settle(HttpConnection *connection, bool lost) {
    DeliveryWatch *watch = TAKE(connection->delivery);
    if (!watch)
        return;
    watch->connection = NULL;
    watch->lost = lost;
    timer_start(watch->timer, 0);
}

bool delivery_is_pending(HttpConnection *connection) {
    const DeliveryWatch *watch = connection->delivery;
    if (watch && (watch->checks == MAX_CHECKS ||
                  net_stream_acknowledged(connection->stream, watch->position)))
        delivery_settle(connection, false);
    return connection->delivery;
}

void delivery_settle_at_close(HttpConnection *connection) {
    const DeliveryWatch *watch = connection->delivery;
    if (watch)
        delivery_settle(connection, net_stream_undelivered(connection->stream, watch->position));
}

static void on_timer(void *context) {
    DeliveryWatch *watch = context;
    HttpConnection *connection = watch->connection;
    if (!connection) {
        report(watch);
        return;
    }
    watch->checks++;
    if (delivery_is_pending(connection))
        timer_start(watch->timer, FIRST_CHECK_PAUSE << watch->checks);
    else if (connection->phase == PHASE_CLOSING)
        connection_finish(connection);
}

void http_watch_delivery(HttpExchange *exchange, HttpDelivery *done, void *context) {
    HttpConnection *connection = exchange->connection;
    delivery_settle(connection, false);
    DeliveryWatch *watch =
        NEW(DeliveryWatch, .server = connection->server, .connection = connection,
            .position = net_stream_flush(connection->stream), .done = done, .context = context);
    watch->timer = timer_new(on_timer, watch);
    timer_start(watch->timer, FIRST_CHECK_PAUSE);
    DL_APPEND(connection->server->deliveries, watch);
    connection->delivery = watch;
}

void deliveries_report_all(HttpServer *server) {
    while (server->deliveries)
        report(server->deliveries);
}
