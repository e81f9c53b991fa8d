#include "model/cordon.h"

#include "base/text.h"
#include "model/keys.h"

static const char *const VALUES[] = {
    [CORDON_AFTER_SCHEDULING] = "true",
    [CORDON_TOLERATED] = "tolerated",
};

Cordon cordon_decode(Json *metadata) {
    int cordon = text_index(JSON_STRING(metadata, "annotations", ANNOTATION_CORDONED), VALUES,
                            COUNT_OF(VALUES));
    return cordon < 0 ? CORDON_NONE : (Cordon)cordon;
}

Json *cordon_patch(Cordon cordon) {
    return JSON_OBJECT({ANNOTATION_CORDONED, json_string(VALUES[cordon])});
}
