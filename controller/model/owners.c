#include "model/owners.h"

#include "model/keys.h"

static bool same(const Uid *a, const Uid *b) {
    return strcmp(a->text, b->text) == 0;
}

Owners owners_decode(Json *metadata) {
    Json *references = JSON_AT(metadata, "ownerReferences");
    Owners owners = {
        .pool = uid_of(JSON_STRING(json_find(references, "kind", "WorkerPool"), "uid")),
        .worker_set = uid_of(JSON_STRING(json_find(references, "kind", "WorkerSet"), "uid")),
    };
    JSON_FOREACH(reference, references)
        owners.has_controller |= JSON_BOOL(reference, "controller");
    return owners;
}

bool owners_include(const Owners *owners, const Pool *pool) {
    return owners->worker_set.text[0] || (pool->exists && same(&owners->pool, &pool->meta.uid));
}

static void add_reference(Json *references, const char *kind, const Pool *pool, const Uid *uid,
                          bool is_controller) {
    if (uid->text[0])
        json_append(references,
                    JSON_OBJECT({"apiVersion", json_string(HOTPOOL_API_VERSION)},
                                {"kind", json_string(kind)}, {"name", json_string(pool->name)},
                                {"uid", json_string(uid->text)},
                                {"controller", json_boolean(is_controller)}));
}

static Json *encode(const Owners *owners, const Pool *pool) {
    Json *references = json_empty_array();
    add_reference(references, "WorkerPool", pool, &owners->pool, !owners->worker_set.text[0]);
    add_reference(references, "WorkerSet", pool, &owners->worker_set, true);
    return references;
}

Json *owners_encode(const Pool *pool) {
    return encode(&(Owners){.pool = pool->meta.uid, .worker_set = pool->worker_set}, pool);
}

static void drop_if_replaced(Json *references, const Uid *present, const Uid *wanted) {
    if (present->text[0] && !same(present, wanted))
        json_append(references, JSON_OBJECT({"$patch", json_string("delete")},
                                            {"uid", json_string(present->text)}));
}

/* A pool that is being deleted is not added as an owner: the garbage collector would only remove
 * the reference again. */
Json *owners_patch(const Owners *owners, const Pool *pool) {
    const Owners wanted = {
        .pool = pool->exists && !pool->meta.deleting ? pool->meta.uid : owners->pool,
        .worker_set = pool->worker_set.text[0] ? pool->worker_set : owners->worker_set,
    };
    bool complete = same(&owners->pool, &wanted.pool) &&
                    same(&owners->worker_set, &wanted.worker_set) && owners->has_controller;
    if (complete || owners_are_missing(&wanted))
        return NULL;
    Json *references = encode(&wanted, pool);
    drop_if_replaced(references, &owners->pool, &wanted.pool);
    drop_if_replaced(references, &owners->worker_set, &wanted.worker_set);
    return references;
}
