/* The shim's HTTP API: it turns requests into calls of admission/, and the outcomes into answers.
 */
#pragma once

#include "admission/admission.h"
#include "http/server.h"

typedef struct Api {
    Admission *admission;
    Authorizer *authorizer; /* NULL lets everyone in */
} Api;

/* The HTTP handler; its context is an Api. */
void api_serve(HttpExchange *exchange, void *context);
