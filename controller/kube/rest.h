/* Private to kube/: how calls and their answers are spelled in HTTP. */
#pragma once

#include "kube/client.h"

typedef struct RestVerb {
    const char *name;
    const char *method;
    const char *content_type; /* the whole header */
} RestVerb;

extern const RestVerb REST_VERBS[];

char *rest_url(const char *server, const KubeRequest *request);

/* The verb as RBAC names it, for metrics. */
const char *rest_verb_label(const KubeRequest *request);

/* Percent-encodes text for a path or a query. */
char *url_escape(const char *text);

/* Without an object. The message lives in `text`. */
KubeReply rest_reply(const HttpResponse *response, KubeVerb verb, Error *text);

/* Gives a good reply its object, which the caller frees, or else makes its outcome unknown. */
void rest_read_object(KubeReply *reply, const HttpResponse *response,
                      const JsonFieldMask *field_mask, Error *text);
