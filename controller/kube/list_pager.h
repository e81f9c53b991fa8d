/* One consistent list of a collection, read page by page. */
#pragma once

#include "kube/client.h"

typedef struct Collection {
    KubeClient *client;
    const KubeResource *resource;
    char *namespace;
    char *selectors; /* the end of each query, escaped */
} Collection;

/* The selectors as the end of a query string. Each may be NULL. */
char *collection_selectors(const char *labels, const char *fields);

/* Starts a list or a watch. The request's resource, namespace, selectors and priority are filled
 * in. */
KubeCall *collection_read(const Collection *collection, KubeRequest request);

typedef struct ListPager ListPager;

typedef struct ListPagerOptions {
    bool unpaged;
    Millis page_timeout;
    const JsonFieldMask *field_mask;           /* of an item; optional */
    void (*item)(Json *object, void *context); /* in no particular order */

    /* Gets the list's resourceVersion, or 0 and the failure. It must free the pager. */
    void (*done)(uint64_t version, const KubeReply *failure, void *context);
    void *context;
} ListPagerOptions;

/* `collection` must outlive it. */
ListPager *list_pager_start(const Collection *collection, const ListPagerOptions *options);
void list_pager_free(ListPager *pager);
