#include "http/server.h"

#include "base/log.h"
#include "support/raw.h"
#include "support/scratch.h"
#include "support/wait.h"

#include <string.h>

enum {
    MAX_BODY = 1000,
    MAX_CONNECTIONS = 40
};

#define GET(path) "GET " path " HTTP/1.1\r\nHost: test\r\n\r\n"
#define POST(headers) "POST /echo HTTP/1.1\r\n" headers "\r\n"

static HttpServer *server;
static HttpExchange *waiting; /* the latest */
static size_t handled, departures;

static void on_leave(void *context) {
    (void)context;
    departures++;
}

static void handle(HttpExchange *exchange, void *context) {
    (void)context;
    handled++;
    if (text_equal(http_path(exchange), "/echo")) {
        size_t size;
        const char *body = http_body(exchange, &size);
        AUTO(free)
        char *echo = text_format("<%s|%s|%s|%.*s>", http_method(exchange), http_query(exchange),
                                 text_or(http_bearer_token(exchange), ""), (int)size, body);
        http_reply(exchange, 200, "text/plain", echo);
        return;
    }
    waiting = exchange;
    http_on_leave(exchange, on_leave, NULL);
    if (text_equal(http_path(exchange), "/stream"))
        http_stream_begin(exchange);
}

static void start_server(void) {
    log_configure(LOG_LEVEL_ERROR, LOG_FORMAT_TEXT);
    Error error;
    server = http_server_new(&(HttpServerOptions){.name = "api",
                                                  .listen = "127.0.0.1:0",
                                                  .max_body = MAX_BODY,
                                                  .max_connections = MAX_CONNECTIONS,
                                                  .handler = handle},
                             &error);
}

static void stop_server(void) {
    http_server_free(TAKE(server));
    scratch_release_all();
}

TestSuite(http_server, .init = start_server, .fini = stop_server);

static Raw *sent(const char *request) {
    return raw_send(raw_open(str(":%u", http_server_port(server))), request);
}

static Raw *parked(const char *request) {
    size_t before = handled;
    Raw *raw = sent(request);
    EVENTUALLY(handled > before);
    return raw;
}

static void assert_refused(Raw *raw, int status, const char *code) {
    const char *answer = raw_await_end(raw);
    cr_assert(text_after(answer, str("HTTP/1.1 %d ", status)), "%s", answer);
    ASSERT_CONTAINS(answer, "Content-Type: application/problem+json\r\n");
    ASSERT_TEXT(JSON_STRING(scratch_json(strstr(answer, "\r\n\r\n")), "code"), code);
}

Test(http_server, shows_the_handler_the_request_as_it_was_sent) {
    raw_await(sent("DELETE /echo?a=%20 HTTP/1.1\r\nauthorization: bearer  x.y\r\n\r\n"),
              "<DELETE|a=%20|x.y|>");
    raw_await(sent(POST("Authorization: Basic x\r\nTransfer-Encoding: chunked\r\n") "2\r\nab\r\n"
                                                                                    "0\r\n\r\n"),
              "<POST|||ab>");
}

Test(http_server, invites_a_body_that_fits) {
    Raw *raw = sent(POST("Expect: 100-continue\r\nContent-Length: 1000\r\n"));
    raw_await(raw, "100 Continue");
    raw_await(raw_send(raw, repeated("x", MAX_BODY)), "xx>");
}

Test(http_server, refuses_a_large_body_without_waiting_for_it) {
    assert_refused(sent(POST("Content-Length: 1001\r\n")), 413, "too_large");
    assert_refused(sent(POST("Expect: 100-continue\r\nContent-Length: 9999999999\r\n")), 413,
                   "too_large");
    assert_refused(sent(POST("Transfer-Encoding: chunked\r\n") "3e9\r\n"), 413, "too_large");
    assert_refused(sent(str(POST("Transfer-Encoding: chunked\r\n") "%s", repeated("0", 50000))),
                   413, "too_large");
    ASSERT_COUNT(handled, 0);
}

Test(http_server, refusal_survives_a_client_that_keeps_sending) {
    assert_refused(sent(str(POST("Content-Length: 500000\r\n") "%s", repeated("x", 500000))), 413,
                   "too_large");
}

Test(http_server, refuses_a_large_header) {
    raw_await(sent(str(POST("X: %s\r\n"), repeated("x", HTTP_MAX_HEADER - 100))), "200 OK");
    assert_refused(sent(str(POST("X: %s\r\n"), repeated("x", HTTP_MAX_HEADER))), 431, "too_large");
    assert_refused(sent(str("GET /%s", repeated("x", HTTP_MAX_HEADER))), 431, "too_large");
}

Test(http_server, refuses_a_request_that_is_malformed_or_could_hide_another) {
    static const char *const CASES[] = {
        "noise\r\n\r\n",
        POST("Content-Length: -1\r\n"),
        POST("Content-Length: 0\r\nContent-Length: 36\r\n") GET("/echo"),
        POST("Content-Length : 36\r\n") GET("/echo"),
        POST("Transfer-Encoding: gzip, chunked\r\n") "0\r\n\r\n",
        POST("Transfer-Encoding: chunked\r\nContent-Length: 41\r\n") "0\r\n\r\n" GET("/echo"),
        "HEAD /echo HTTP/1.1\r\nContent-Length: 36\r\n\r\n" GET("/echo"),
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(sent(CASES[i]), 400, "invalid_request");
    assert_refused(sent("BREW /echo HTTP/1.1\r\n\r\n"), 501, "invalid_request");
    ASSERT_COUNT(handled, 0);
}

Test(http_server, answers_head_with_a_length_and_no_body) {
    const char *answers = raw_await(sent("HEAD /echo HTTP/1.1\r\n\r\n" GET("/echo")), "<GET");
    ASSERT_CONTAINS(answers, "Content-Length: 9\r\n");
    ASSERT_CONTAINS(answers, "\r\n\r\nHTTP/1.1 200");
}

Test(http_server, answers_pipelined_requests_in_order) {
    Raw *raw = parked(GET("/wait"));
    raw_send(raw, GET("/echo?1") GET("/echo?2"));
    CONSISTENTLY(50, handled == 1);
    http_reply(waiting, 200, NULL, "first");
    const char *answers = raw_await(raw, "|2|");
    cr_assert(strstr(strstr(strstr(answers, "first"), "|1|"), "|2|"));

    raw_send(raw, str("%s" GET("/echo?last"), repeated(GET("/echo"), 3000)));
    ASSERT_COUNT(occurrences(raw_await(raw, "|last|"), "200 OK"), 3004);
}

Test(http_server, notices_a_client_that_leaves_while_it_waits) {
    raw_close(parked(GET("/wait")));
    raw_close(parked(GET("/stream")));
    EVENTUALLY(departures == 2);
    ASSERT_COUNT(http_server_busy(server), 0);
}

Test(http_server, tells_open_exchanges_when_it_is_freed) {
    Raw *raw = parked(GET("/wait"));
    parked(GET("/stream"));
    ASSERT_COUNT(http_server_busy(server), 2);
    http_server_free(TAKE(server));
    ASSERT_COUNT(departures, 2);
    ASSERT_TEXT(raw_await_end(raw), "");
}

Test(http_server, streams_events_and_then_takes_the_next_request) {
    Raw *raw = parked(GET("/stream"));
    raw_await(raw, "text/event-stream");
    http_stream_event(waiting, "status", "{}");
    raw_await(raw, "event: status\ndata: {}\n\n");
    http_stream_end(waiting);
    raw_await(raw_send(raw, GET("/echo")), "<GET");
    ASSERT_COUNT(departures, 0);
}

Test(http_server, ends_a_stream_by_closing_for_an_old_client) {
    Raw *raw = parked("GET /stream HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
    http_stream_event(waiting, "ready", "{}");
    raw_await(raw, "\r\n\r\nevent: ready\n");
    http_stream_end(waiting);
    cr_assert_not(contains(raw_await_end(raw), "Content-Length"));
}

Test(http_server, drops_a_stream_whose_client_floods_it_or_never_reads) {
    raw_send(parked(GET("/stream")), repeated("x", 100000));
    EVENTUALLY(departures == 1);

    parked(GET("/stream"));
    const char *line = repeated("x", 100000);
    for (int i = 0; departures == 1; i++) {
        cr_assert_lt(i, 100);
        http_stream_event(waiting, "status", line);
        ASSERT_COUNT(departures, 1);
        wait_turn();
    }
}

Test(http_server, closes_after_each_answer_once_it_drains) {
    Raw *stream = parked(GET("/stream"));
    http_server_drain(server);
    ASSERT_CONTAINS(raw_await_end(sent(GET("/echo"))), "Connection: close");
    http_stream_end(waiting);
    ASSERT_CONTAINS(raw_await_end(stream), "0\r\n\r\n");
}

Test(http_server, keeps_a_line_break_out_of_its_headers) {
    Raw *raw = parked(GET("/wait"));
    http_set_header(waiting, "Location", "/a\r\n Set-Cookie: b");
    http_reply_problem(waiting, scratch_tree(http_problem(429, "busy", "caf\xe9")));
    cr_assert_not(contains(raw_await(raw, "\"detail\":\"caf\uFFFD\""), "Set-Cookie"));
}

static void park_many(Raw *raws[], size_t count) {
    for (size_t i = 0; i < count; i++)
        raws[i] = sent(GET("/wait"));
    EVENTUALLY(http_server_busy(server) == count);
}

Test(http_server, refuses_a_newcomer_only_while_every_connection_is_at_work) {
    Raw *raws[MAX_CONNECTIONS];
    park_many(raws, MAX_CONNECTIONS);
    Raw *newcomer = sent(GET("/echo"));
    assert_refused(newcomer, 503, "unavailable");
    ASSERT_CONTAINS(raw_text(newcomer), "Retry-After: 1\r\n");
    raw_close(newcomer);
    raw_close(raws[0]);
    EVENTUALLY(departures == 1);
    raw_await(sent(GET("/echo")), "200 OK");
}

static bool is_served(void) {
    Raw *raw = sent(GET("/echo"));
    bool served = contains(raw_await(raw, "\r\n\r\n"), "200 OK");
    raw_close(raw);
    return served;
}

Test(http_server, silent_connections_give_way_to_a_newcomer) {
    parked(GET("/wait"));
    for (int i = 0; i < 2 * MAX_CONNECTIONS; i++)
        sent("");
    EVENTUALLY(is_served());
    ASSERT_COUNT(departures, 0);
}

Test(http_server, bounds_the_memory_of_all_unfinished_requests_together) {
    const char *costly = str("GET /echo HTTP/1.1\r\n%s", repeated("a:\n", 7000));
    Raw *raws[30];
    for (size_t i = 0; i < COUNT_OF(raws); i++)
        raws[i] = sent(costly);
    size_t next = 0;
    EVENTUALLY(contains(raw_text(raws[next++ % COUNT_OF(raws)]), "too many large requests"));
    cr_assert(is_served());
}

Test(http_server, says_why_it_cannot_listen) {
    Error error;
    const char *taken = str("127.0.0.1:%u", http_server_port(server));
    cr_assert_null(http_server_new(&(HttpServerOptions){.name = "api", .listen = taken}, &error));
    ASSERT_TEXT(error.message, str("cannot listen on %s: Address already in use", taken));
}

Test(http_listen, tells_loopback_from_the_rest_and_refuses_other_forms) {
    static const char *const LOOPBACK[] = {"127.0.0.1:0", "127.9.9.9:80", "[::1]:1", "localhost:1"};
    static const char *const OPEN[] = {":8443", "0.0.0.0:1", "[::]:1", "192.0.2.1:65535"};
    static const char *const MALFORMED[] = {"8443", ":65536", "::1:80", "127.0.0.1:http"};
    for (size_t i = 0; i < COUNT_OF(LOOPBACK); i++) {
        bool loopback;
        Error error;
        cr_assert(http_listen_check(LOOPBACK[i], &loopback, &error) && loopback, "%s", LOOPBACK[i]);
        cr_assert(http_listen_check(OPEN[i], &loopback, &error) && !loopback, "%s", OPEN[i]);
        cr_assert_not(http_listen_check(MALFORMED[i], &loopback, &error));
        ASSERT_CONTAINS(error.message, MALFORMED[i]);
    }
}
