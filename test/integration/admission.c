/* The shim's core, run inside the test with no HTTP before it. */
#include "admission/admission.h"
#include "support/harness.h"
#include "support/kube.h"

SUITE(admission);

/* A caller that writes down what it is told. */
typedef struct RecordingCaller {
    Caller caller;
    Org *org;
    const char *heard; /* a word for each callback */
    const char *session;
    Refusal refusal;
} RecordingCaller;

static void hear(RecordingCaller *caller, const char *word) {
    caller->heard = str("%s %s", caller->heard, word);
}

static void on_accepted(void *context) {
    hear(context, "accepted");
}

static void on_progress(const Progress *progress, void *context) {
    hear(context, progress->reason);
}

static void on_granted(const SessionGrant *grant, void *context) {
    RecordingCaller *caller = context;
    caller->session = str("%s", grant->id);
    hear(caller, session_source_name(grant->source));
}

static void on_ended(void *context) {
    hear(context, "ended");
}

static void on_refused(const Refusal *refusal, void *context) {
    RecordingCaller *caller = context;
    caller->refusal = *refusal;
    hear(caller, refusal_code_name(refusal->code));
}

static void on_found(Org *org, void *context) {
    ((RecordingCaller *)context)->org = org;
}

static Admission *admission;

static void release_admission(void *unused) {
    (void)unused;
    admission_free(admission);
}

static void start(const char *image, const char *pool) {
    pool_create_hookless(image, pool);
    const char *namespace = JSON_STRING(org_create("acme", NULL), "metadata", "namespace");
    controller_start(NULL);
    admission = admission_new(&(AdmissionOptions){.kube = client_from(NULL),
                                                  .namespace = namespace,
                                                  .system_namespace = namespace,
                                                  .max_waiters = 10,
                                                  .max_waiters_per_org = 10});
    scratch_keep(admission, release_admission);
    EVENTUALLY(!admission_unready(admission));
}

static RecordingCaller *new_caller(void) {
    static const CallerCallbacks CALLBACKS = {.accepted = on_accepted,
                                              .progress = on_progress,
                                              .granted = on_granted,
                                              .ended = on_ended,
                                              .refused = on_refused};
    RecordingCaller *caller = scratch_keep(NEW(RecordingCaller, .heard = ""), free);
    caller->caller = (Caller){.on = &CALLBACKS, .context = caller};
    const char *namespace = JSON_STRING(api_get(ORGS, "acme"), "metadata", "namespace");
    admission_find_org(admission, namespace, "acme", LOOKUP_CACHE, &caller->caller, on_found);
    return caller;
}

static RecordingCaller *ask(Profile profile) {
    RecordingCaller *caller = new_caller();
    const AcquireOptions options = {.timeout = PATIENCE, .profile = profile, .ttl = TTL_INHERITED};
    admission_acquire(admission, caller->org, &options, &caller->caller);
    return caller;
}

Test(admission, tells_a_caller_its_progress_and_then_its_grant) {
    start(IMAGE_EMPTY, NULL);
    const RecordingCaller *cold = ask((Profile){0});
    EVENTUALLY(cold->session);
    cr_assert(text_after(cold->heard, " accepted Requested"), "%s", cold->heard);
    ASSERT_CONTAINS(cold->heard, " cold");

    RecordingCaller *releasing = new_caller();
    admission_release(admission, releasing->org, cold->session, false, &releasing->caller);
    EVENTUALLY(text_equal(releasing->heard, " ended"));
    const RecordingCaller *warm = ask((Profile){0});
    EVENTUALLY(text_equal(warm->heard, " accepted hot_idle"));
}

Test(admission, checks_overrides_itself) {
    start(IMAGE_EMPTY, "{" ANY_OVERRIDES "}");
    const RecordingCaller *caller = ask((Profile){.cpu = 12000});
    ASSERT_TEXT(caller->heard, " invalid_request");
    ASSERT_CONTAINS(caller->refusal.message, "cpu 12 is above the pool's maximum of 8");
}

Test(admission, says_nothing_more_to_a_caller_that_cancels_and_gives_its_worker_back) {
    start(IMAGE_EMPTY, NULL);
    const RecordingCaller *first = ask((Profile){0});
    EVENTUALLY(first->session);
    admission_give_back(admission, first->org->pool->namespace, "acme", first->session);
    EVENTUALLY(first->org->workers[WORKER_HOT_IDLE].count);

    RecordingCaller *leaving = ask((Profile){0});
    caller_cancel(&leaving->caller);
    const char *worker = worker_await("acme", NULL);
    EVENTUALLY(text_equal(worker_annotation(worker, "hotpool.dev/epoch"), "2") &&
               worker_is(worker, "hot_idle"));
    ASSERT_TEXT(leaving->heard, " accepted");
}
