#include "reconcile/inventory.h"

#include "base/collections.h"

static const KubeResource BUDGETS = {"/apis/policy/v1", "poddisruptionbudgets"};

/* One pool's fixtures of one kind. It lasts while it has any. */
typedef struct Shelf {
    char *pool; /* its key */
    Fixture *fixtures;
    UT_hash_handle hh;
} Shelf;

typedef struct Item {
    Fixture fixture;
    Shelf *shelf;
} Item;

typedef struct Stock {
    Inventory *inventory;
    FixtureKind kind;
    Informer *informer;
    Shelf *shelves;
} Stock;

struct Inventory {
    Stock stocks[FIXTURE_KINDS];
    InventoryChanged *changed;
    void *context;
};

const KubeResource *inventory_resource(FixtureKind kind) {
    return kind == FIXTURE_BUDGET ? &BUDGETS : &KUBE_PODS;
}

static void report(const Stock *stock, const char *pool) {
    if (stock->inventory->changed)
        stock->inventory->changed(pool, stock->inventory->context);
}

static Shelf *find_shelf(const Stock *stock, const char *pool) {
    Shelf *shelf;
    HASH_FIND_STR(stock->shelves, pool, shelf);
    return shelf;
}

static Item *item_new(Stock *stock, Json *metadata) {
    AUTO(free)
    char *pool =
        text_format("%s/%s", text_or(JSON_STRING(metadata, "namespace"), ""),
                    text_or(JSON_STRING(metadata, "labels", fixture_label(stock->kind)), ""));
    Shelf *shelf = find_shelf(stock, pool);
    if (!shelf) {
        shelf = NEW(Shelf, .pool = TAKE(pool));
        HASH_ADD_KEYPTR(hh, stock->shelves, shelf->pool, strlen(shelf->pool), shelf);
    }
    Item *item = NEW(Item, .fixture.kind = stock->kind, .shelf = shelf);
    DL_APPEND(shelf->fixtures, &item->fixture);
    return item;
}

static void *on_updated(void *value, Json *object, void *context) {
    Item *item = value ? value : item_new(context, JSON_AT(object, "metadata"));
    fixture_decode(&item->fixture, object, clock_wall());
    report(context, item->shelf->pool);
    return item;
}

static void on_removed(void *value, void *context) {
    Stock *stock = context;
    Item *item = value;
    Shelf *shelf = item->shelf;
    DL_DELETE(shelf->fixtures, &item->fixture);
    fixture_clear(&item->fixture);
    free(item);
    report(stock, shelf->pool);
    if (shelf->fixtures)
        return;
    HASH_DEL(stock->shelves, shelf);
    free(shelf->pool);
    free(shelf);
}

static void on_listed(void *context) {
    report(context, NULL);
}

Inventory *inventory_new(KubeClient *kube, const char *namespace, InventoryChanged *changed,
                         void *context) {
    Inventory *inventory = NEW(Inventory, .changed = changed, .context = context);
    for (FixtureKind kind = 0; kind <= FIXTURE_PLACEHOLDER; kind++) {
        Stock *stock = &inventory->stocks[kind];
        *stock = (Stock){.inventory = inventory, .kind = kind};
        stock->informer =
            informer_new(kube, &(InformerOptions){.resource = inventory_resource(kind),
                                                  .namespace = namespace,
                                                  .label_selector = fixture_label(kind),
                                                  .updated = on_updated,
                                                  .removed = on_removed,
                                                  .listed = on_listed,
                                                  .context = stock});
    }
    return inventory;
}

void inventory_free(Inventory *inventory) {
    if (!inventory)
        return;
    inventory->changed = NULL;
    for (int kind = 0; kind < FIXTURE_KINDS; kind++)
        informer_free(inventory->stocks[kind].informer);
    free(inventory);
}

bool inventory_synced(const Inventory *inventory, FixtureKind kind) {
    return informer_synced(inventory->stocks[kind].informer);
}

Fixture *inventory_of(const Inventory *inventory, const Pool *pool, FixtureKind kind) {
    const Shelf *shelf = find_shelf(&inventory->stocks[kind], pool->key);
    return shelf ? shelf->fixtures : NULL;
}

void inventory_offer(Inventory *inventory, FixtureKind kind, Json *object) {
    if (JSON_AT(object, "metadata", "labels", fixture_label(kind)))
        informer_offer(inventory->stocks[kind].informer, object);
}
