#include "shim_scene.h"

DispatchInputs shim;

void shim_begin(void) {
    scene_begin();
    scene_pool(SCENE_OVERRIDES);
    shim = (DispatchInputs){.may_request = true, .risky_waits = {NEVER, 0}};
}

void shim_end(void) {
    HASH_CLEAR(hh, shim.requests);
    scratch_release_all();
}

QueuedCaller *shim_arrive(Profile profile, bool queues, Millis age) {
    QueuedCaller *caller = scratch_keep(
        NEW(QueuedCaller, .profile = profile, .queues = queues, .arrived_at = scene.at.now - age),
        free);
    DL_APPEND(shim.callers, caller);
    return caller;
}

OwnRequest *shim_make_request(Profile profile, bool fail_fast) {
    WorkerRequest *request = scene_request(PURPOSE_SESSION, profile, 0);
    request->fail_fast = fail_fast;
    OwnRequest *own =
        scratch_keep(NEW(OwnRequest, .name = request->name, .version = request->version,
                         .profile = profile, .fail_fast = fail_fast, .wanted = true),
                     free);
    HASH_ADD_STR(shim.requests, name.text, own);
    return own;
}

const Dispatch *shim_dispatch(void) {
    shim.now = scene.at.now;
    return scratch_keep(dispatch_new(scene.org, &shim), free);
}
