/* Whoever has asked the shim for something, and the ways in which it hears back. */
#pragma once

#include "auth/authorizer.h"
#include "base/loop.h"
#include "policy/readiness.h"

typedef struct ReadinessReport {
    Readiness state;
    int64_t hot, hot_idle, starting;
} ReadinessReport;

typedef struct SessionLease {
    Millis expires_at;
    const char *token; /* for the worker, until then */
} SessionLease;

typedef enum SessionSource {
    SOURCE_PARKED,
    SOURCE_COLD,
} SessionSource;

/* As the API and the metrics spell it. */
const char *session_source_name(SessionSource source);

typedef struct SessionGrant {
    const char *id;
    const Worker *worker;
    SessionSource source;
    SessionLease lease;
} SessionGrant;

/* Arguments last for the callback only. Every callback but the first two is the caller's last,
 * except that a caller who holds its session goes on after `granted` and `renewed`. Any of them may
 * run before the function that was given the caller returns. */
typedef struct CallerCallbacks {
    void (*accepted)(void *context); /* it may wait for a session */
    void (*progress)(const Progress *progress, void *context);
    void (*ready)(const ReadinessReport *report, void *context);
    void (*granted)(const SessionGrant *grant, void *context);
    void (*renewed)(const SessionLease *lease, void *context);
    void (*ended)(void *context); /* the session is over, or another stream holds it now */
    void (*refused)(const Refusal *refusal, void *context);
} CallerCallbacks;

/* It belongs to whoever asks, and must stay in place until its last callback or its cancellation.
 */
typedef struct Caller {
    const CallerCallbacks *on;
    void *context;
    const Principal *principal; /* NULL without authentication */
    Permission permission;      /* that let it in; a held session is checked against it again */

    /* Set by whatever it is waiting for. */
    Callback *cancel;
    void *operation;
} Caller;

/* The caller has gone. No callback runs after this. */
void caller_cancel(Caller *caller);

/* Has caller_cancel() run `cancel(operation)`, in place of whatever it would have run before. */
void caller_wait_for(Caller *caller, Callback *cancel, void *operation);

/* Counts the refusal, under `org` unless that is NULL, and tells the caller. */
void caller_refuse(Caller *caller, const Org *org, Refusal refusal);

/* Creates, at 0, the org's series for the refusals that an operator must act on. */
void caller_declare_metrics(const Org *org);
