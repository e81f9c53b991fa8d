#include "base/resource_version.h"

uint64_t resource_version_of(Json *object) {
    return strtoull(text_or(JSON_STRING(object, "metadata", "resourceVersion"), ""), NULL, 10);
}
