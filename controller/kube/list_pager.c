/* Parsing a page takes about as long as the server needs to make one. For built-in kinds the
 * continue token comes before the items, so the next page is requested while this one is parsed. */
#include "kube/list_pager.h"

#include "base/log.h"
#include "kube/framing.h"
#include "kube/rest.h"
#include "kube/store.h"

enum {
    PAGE_SIZE = 500,
    PAGES_IN_FLIGHT = 2,
};

typedef struct Page {
    ListPager *listing;
    KubeCall *call; /* NULL while the page is not in use */
    Framer *framer;
    bool begun, followed, faulty;
    Error fault;
} Page;

struct ListPager {
    const Collection *collection;
    ListPagerOptions options;
    char *token; /* of a page that is known, but not yet asked for */
    Page pages[PAGES_IN_FLIGHT];
};

static char *selector_query(const char *name, const char *selector) {
    AUTO(free) char *escaped = selector ? url_escape(selector) : NULL;
    return escaped ? text_format("&%s=%s", name, escaped) : text_copy("");
}

char *collection_selectors(const char *labels, const char *fields) {
    AUTO(free) char *by_label = selector_query("labelSelector", labels);
    AUTO(free) char *by_field = selector_query("fieldSelector", fields);
    return text_format("%s%s", by_label, by_field);
}

KubeCall *collection_read(const Collection *collection, const char *query, Millis timeout,
                          HttpData *data, KubeDone *done, void *context) {
    AUTO(free) char *whole = text_format("%s%s", query, collection->selectors);
    const KubeRequest request = {
        .resource = collection->resource,
        .namespace = collection->namespace,
        .query = whole,
        .priority = KUBE_PRIORITY_INFORMER,
        .timeout = timeout,
        .data = data,
        .done = done,
        .context = context,
    };
    return kube_call(collection->client, &request);
}

/* Asks for the next page if there is room. Returns whether any page is in flight. */
static bool advance(ListPager *listing);

static void follow(Page *page, Json *envelope) {
    const char *token = text_or(JSON_STRING(envelope, "metadata", "continue"), NULL);
    if (token && !page->followed) {
        page->followed = true;
        text_replace(&page->listing->token, token);
    }
}

/* One unreadable object must not keep all the others out. */
static bool on_item(const char *text, size_t size, void *context, Error *error) {
    Page *page = context;
    ListPager *listing = page->listing;
    if (!page->begun) {
        page->begun = true;
        AUTO(json_free) Json *head = framer_envelope(page->framer, error);
        follow(page, head);
        advance(listing);
    }
    AUTO(json_free)
    Json *object = json_parse_masked(listing->options.field_mask, text, size, error);
    if (store_can_index(object))
        listing->options.item(object, listing->options.context);
    else
        LOG_WARN("passing over an unreadable object", "resource",
                 listing->collection->resource->plural, "error",
                 object ? "it has no name, UID or version" : error->message);
    return true;
}

static bool on_data(const char *data, size_t size, void *context) {
    Page *page = context;
    page->faulty = !framer_feed(page->framer, data, size, &page->fault);
    return !page->faulty;
}

static void on_page(const KubeReply *reply, void *context) {
    Page *page = context;
    ListPager *listing = page->listing;
    page->call = NULL;
    Error error = page->fault;
    KubeReply failure = *reply;
    if (page->faulty)
        failure.message = error.message;
    else if (reply->outcome == KUBE_OK)
        failure.message = "the answer is not a whole Kubernetes list";

    bool whole = reply->outcome == KUBE_OK && framer_is_complete(page->framer);
    AUTO(json_free) Json *envelope = whole ? framer_envelope(page->framer, &error) : NULL;
    uint64_t version = resource_version_of(envelope);
    follow(page, envelope);
    if (!version || !advance(listing))
        listing->options.done(version, &failure, listing->options.context);
}

static void page_start(Page *page, ListPager *listing) {
    AUTO(free) char *token = TAKE(listing->token);
    AUTO(free) char *escaped = url_escape(token);
    AUTO(free)
    char *query = text_format("limit=%d%s%s", listing->options.unpaged ? 0 : PAGE_SIZE,
                              *token ? "&continue=" : "", escaped);
    framer_free(page->framer);
    *page = (Page){.listing = listing, .framer = framer_new(FRAMING_LIST, on_item, page)};
    page->call = collection_read(listing->collection, query, listing->options.page_timeout, on_data,
                                 on_page, page);
}

static bool advance(ListPager *listing) {
    bool busy = false;
    for (Page *page = listing->pages; page < listing->pages + PAGES_IN_FLIGHT; page++) {
        if (listing->token && !page->call)
            page_start(page, listing);
        busy = busy || page->call;
    }
    return busy;
}

ListPager *list_pager_start(const Collection *collection, const ListPagerOptions *options) {
    ListPager *listing =
        NEW(ListPager, .collection = collection, .options = *options, .token = text_copy(""));
    advance(listing);
    return listing;
}

void list_pager_free(ListPager *listing) {
    if (!listing)
        return;
    for (Page *page = listing->pages; page < listing->pages + PAGES_IN_FLIGHT; page++) {
        kube_call_cancel(page->call);
        framer_free(page->framer);
    }
    free(listing->token);
    free(listing);
}
