/* A WorkerRequest: a shim's short-lived ask for a new worker, which the leader admits. */
#pragma once

#include "base/collections.h"
#include "model/meta.h"
#include "model/notice.h"
#include "model/profile.h"

typedef struct Org Org;

typedef enum RequestPurpose {
    PURPOSE_SESSION, /* wants a worker of its own */
    PURPOSE_READY,   /* wants the org to be running */
} RequestPurpose;

/* Empty for none. */
typedef struct RequestName {
    char text[32];
} RequestName;

typedef struct WorkerRequest {
    RequestName name;
    Uid uid;
    RequestPurpose purpose;
    Version version;
    Profile profile;
    Millis deadline;
    Notice answer; /* the status: why no worker is on its way */

    /* Known to this process only. */
    Millis seen_at;
    unsigned writes; /* in flight */
    bool closed;     /* it has had its outcome, and is to be deleted */
    Org *org;
    UT_hash_handle hh;
} WorkerRequest;

/* A name that no other request has. */
RequestName request_name_for_session(void);

/* The name on which all shims collide when they want this org running. */
RequestName request_name_for_ready(const Org *org);

/* Returns false for an object that no shim would write. */
bool request_decode(WorkerRequest *request, Json *object);

/* The object to create, from the name, purpose, version, profile and deadline. */
Json *request_encode(const WorkerRequest *request, const Org *org);

/* The merge patch that stores an answer. */
Json *request_answer_patch(const WorkerRequest *request, const Notice *answer);
