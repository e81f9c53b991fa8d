/* The shim: admits sessions, and turns a herd of readiness requests into one start. */
#pragma once

#include "http/server.h"
#include "kube/client.h"

typedef struct Admission Admission;

/* The strings must outlive the admission. */
typedef struct AdmissionOptions {
    KubeClient *kube;
    const char *namespace; /* NULL means all */
    const char *system_namespace;
    bool authenticate;
    int64_t max_waiters;
    int64_t max_waiters_per_org;
} AdmissionOptions;

Admission *admission_new(const AdmissionOptions *options);

/* Free its HTTP server first. */
void admission_free(Admission *admission);
DEFINE_AUTO(Admission, admission_free)

/* The HTTP handler; its context is the admission. */
void admission_serve(HttpExchange *exchange, void *context);

/* NULL if it can take requests; otherwise why not. */
const char *admission_unready(const Admission *admission);

/* Sends those who wait to another replica, and takes no more. Claims that are under way, renewals
 * and releases go on. */
void admission_drain(Admission *admission);

/* Whether stopping now would cut work short. */
bool admission_busy(const Admission *admission);
