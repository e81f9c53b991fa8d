/* Kubernetes quantities, such as "500m", "1.5Gi" or "1e3". */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum Resource {
    RESOURCE_CPU,    /* counted in millicores */
    RESOURCE_MEMORY, /* counted in bytes */
} Resource;

/* Rounds up to the resource's unit, as Kubernetes does. Refuses a negative quantity. */
bool quantity_parse(const char *text, Resource resource, int64_t *amount, Error *error);

typedef struct QuantityText {
    char text[24];
} QuantityText;

/* The one spelling that hotpool uses for an amount. It is a valid label value. */
QuantityText quantity_format(int64_t amount, Resource resource);
