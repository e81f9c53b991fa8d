/* The shim's deadlines for slow clients, and its largest number of connections, under a cap on its
 * memory. */
#include "http/server.h"
#include "support/harness.h"
#include "support/raw.h"

#include <sys/resource.h>

SUITE(slow_clients);

/* Its one org never gets a worker until the test boots it. */
static Server *start(void) {
    pool_create_hookless(IMAGE_MANUAL, NULL);
    org_create("acme", NULL);
    controller_start(NULL);
    return shim_start(&(ServerOptions){.limit = MEMORY_CAP});
}

static const char *request(const char *method, const char *headers) {
    return str("%s%s", request_line(method, "acme", "ready"), headers);
}

#define STREAM "Accept: text/event-stream\r\n\r\n"

static bool drips_until_refused(Raw *raw) {
    raw_offer(raw, " ");
    return contains(raw_text(raw), "408 Request Timeout");
}

Test(slow_clients, a_header_or_a_body_that_drips_in_has_ten_seconds_in_all) {
    Server *shim = start();
    Millis since = clock_steady();
    Raw *silent = raw_open(shim->url);
    Raw *header = raw_send(raw_open(shim->url), request("GET", "X-Slow:"));
    Raw *body = raw_send(raw_open(shim->url), request("POST", "Content-Length: 9999\r\n\r\n"));
    Raw *waiter = raw_send(raw_open(shim->url), request("POST", "\r\n"));

    EVENTUALLY(drips_until_refused(header) + drips_until_refused(body) == 2);
    cr_assert_geq(clock_steady() - since, HTTP_REQUEST_TIMEOUT);
    ASSERT_CONTAINS(raw_await_end(header), "did not arrive within 10s");
    ASSERT_TEXT(raw_await_end(silent), "");
    worker_boot(worker_await("acme", NULL));
    raw_await(waiter, "RUNNING");
}

Test(slow_clients, a_reader_that_never_reads_is_dropped) {
    Server *shim = start();
    Raw *raw = raw_open(shim->url);
    Millis since = clock_steady();
    raw_send(raw, repeated(request("GET", "\r\n"), 200000));
    cr_assert_not(raw_offer(raw, " "), "the shim took every request, and kept the answers");
    cr_assert_geq(clock_steady() - since, HTTP_ANSWER_TIMEOUT);
    ASSERT_COUNT(metric_of(shim, "hotpool_http_refusals_total", ""), 0);
    cr_assert(org_is(shim, "acme", "STOPPED"));
}

Test(slow_clients, an_idle_connection_is_closed_while_a_stream_gets_comments) {
    Server *shim = start();
    Millis since = clock_steady();
    Raw *idle = raw_send(raw_open(shim->url), request("GET", "\r\n"));
    Raw *stream = raw_send(raw_open(shim->url), request("POST", STREAM));
    EVENTUALLY_WITHIN(HTTP_IDLE_TIMEOUT + PATIENCE, raw_ended(idle));
    cr_assert_geq(clock_steady() - since, HTTP_IDLE_TIMEOUT);
    EVENTUALLY(occurrences(raw_text(stream), "\n: waiting\n\n") >= 8);
    worker_boot(worker_await("acme", NULL));
    raw_await(stream, "event: ready");
}

Test(slow_clients, ten_thousand_streams_share_one_start_within_fifty_mebibytes) {
    struct rlimit descriptors;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    if (descriptors.rlim_max < 11000)
        cr_skip_test("this needs 11,000 descriptors");
    Server *shim = start();
    Raw **connections = raw_open_many(shim->url, 10000, request("POST", STREAM));
    EVENTUALLY(raw_count_received(connections, "STARTING") == 10000);
    worker_boot(worker_await("acme", NULL));
    EVENTUALLY(raw_count_received(connections, "event: ready") == 10000);
    ASSERT_COUNT(worker_count("acme", NULL), 1);

    const char *status = file_text(str("/proc/%d/status", shim->process->pid));
    long peak_kib = strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10);
    cr_assert(!shim->options.limit || peak_kib < 50 * 1024, "its peak was %ld KiB", peak_kib);
}
