#include "reconcile/child_cache.h"

#include "base/collections.h"

static const KubeResource BUDGETS = {"/apis/policy/v1", "poddisruptionbudgets"};

/* One pool's children of one kind. It lasts while it has any. */
typedef struct ChildList {
    char *pool; /* its key */
    PoolChild *children;
    UT_hash_handle hh;
} ChildList;

typedef struct CachedChild {
    PoolChild child;
    ChildList *list;
} CachedChild;

typedef struct KindCache {
    ChildCache *child_cache;
    PoolChildKind kind;
    Informer *informer;
    ChildList *lists;
} KindCache;

struct ChildCache {
    KindCache kinds[POOL_CHILD_KINDS];
    ChildCacheChanged *changed;
    void *context;
};

const KubeResource *child_cache_resource(PoolChildKind kind) {
    return kind == POOL_CHILD_BUDGET ? &BUDGETS : &KUBE_PODS;
}

static void report(const KindCache *cache, const char *pool) {
    if (cache->child_cache->changed)
        cache->child_cache->changed(pool, cache->child_cache->context);
}

static ChildList *find_list(const KindCache *cache, const char *pool) {
    ChildList *list;
    HASH_FIND_STR(cache->lists, pool, list);
    return list;
}

static CachedChild *cached_child_new(KindCache *cache, Json *metadata) {
    AUTO(free)
    char *pool =
        text_format("%s/%s", text_or(JSON_STRING(metadata, "namespace"), ""),
                    text_or(JSON_STRING(metadata, "labels", pool_child_label(cache->kind)), ""));
    ChildList *list = find_list(cache, pool);
    if (!list) {
        list = NEW(ChildList, .pool = TAKE(pool));
        HASH_ADD_KEYPTR(hh, cache->lists, list->pool, strlen(list->pool), list);
    }
    CachedChild *cached = NEW(CachedChild, .child.kind = cache->kind, .list = list);
    DL_APPEND(list->children, &cached->child);
    return cached;
}

static void *on_updated(void *value, Json *object, void *context) {
    CachedChild *cached = value ? value : cached_child_new(context, JSON_AT(object, "metadata"));
    pool_child_decode(&cached->child, object, clock_wall());
    report(context, cached->list->pool);
    return cached;
}

static void on_removed(void *value, void *context) {
    KindCache *cache = context;
    CachedChild *cached = value;
    ChildList *list = cached->list;
    DL_DELETE(list->children, &cached->child);
    pool_child_clear(&cached->child);
    free(cached);
    report(cache, list->pool);
    if (list->children)
        return;
    HASH_DEL(cache->lists, list);
    free(list->pool);
    free(list);
}

static void on_listed(void *context) {
    report(context, NULL);
}

ChildCache *child_cache_new(KubeClient *kube, const char *namespace, ChildCacheChanged *changed,
                            void *context) {
    ChildCache *child_cache = NEW(ChildCache, .changed = changed, .context = context);
    for (PoolChildKind kind = 0; kind <= POOL_CHILD_PLACEHOLDER; kind++) {
        KindCache *cache = &child_cache->kinds[kind];
        *cache = (KindCache){.child_cache = child_cache, .kind = kind};
        cache->informer =
            informer_new(kube, &(InformerOptions){.resource = child_cache_resource(kind),
                                                  .namespace = namespace,
                                                  .label_selector = pool_child_label(kind),
                                                  .updated = on_updated,
                                                  .removed = on_removed,
                                                  .listed = on_listed,
                                                  .context = cache});
    }
    return child_cache;
}

void child_cache_free(ChildCache *child_cache) {
    if (!child_cache)
        return;
    child_cache->changed = NULL;
    for (int kind = 0; kind < POOL_CHILD_KINDS; kind++)
        informer_free(child_cache->kinds[kind].informer);
    free(child_cache);
}

bool child_cache_synced(const ChildCache *child_cache, PoolChildKind kind) {
    return informer_synced(child_cache->kinds[kind].informer);
}

PoolChild *child_cache_list(const ChildCache *child_cache, const Pool *pool, PoolChildKind kind) {
    const ChildList *list = find_list(&child_cache->kinds[kind], pool->key);
    return list ? list->children : NULL;
}

void child_cache_offer(ChildCache *child_cache, PoolChildKind kind, Json *object) {
    if (JSON_AT(object, "metadata", "labels", pool_child_label(kind)))
        informer_overlay(child_cache->kinds[kind].informer, object);
}
