/* The API server's latest word on each token and on each permission, and the reviews that fetch it.
 *
 * A ruling outlives its use as a verdict: that it once allowed is what makes a caller known, and a
 * known caller's reviews bypass the throttles. Such rulings are evicted only by their own kind. */
#pragma once

#include "auth/review.h"
#include "auth/throttle.h"
#include "base/collections.h"

typedef struct Rulings Rulings;
typedef struct Review Review;

typedef enum RulingState {
    RULING_UNKNOWN,
    RULING_ALLOWED,
    RULING_DENIED,
} RulingState;

/* Times are on the steady clock. */
typedef struct Ruling {
    UT_hash_handle hh;
    struct Ruling *prev, *next;
    ReviewKind kind;
    RulingState state;
    Millis asked_at; /* no later than when the review that gave the state was sent */
    Millis answered_at;
    Millis failed_at; /* when a review last got no answer */
    Millis used_at;
    Principal *principal; /* of a token that is allowed */
    Review *review;       /* under way */
    AuthCheck *waiters;
    char key[];
} Ruling;

/* `reviewed` runs when a review is over, with or without an answer. */
Rulings *rulings_new(KubeClient *client, void (*reviewed)(Ruling *ruling));
void rulings_free(Rulings *rulings);

/* NULL if there is none. A ruling without a review may go with the next ruling_add(). */
Ruling *ruling_find(Rulings *rulings, const char *key);
Ruling *ruling_add(Rulings *rulings, ReviewKind kind, const char *key);

/* Whether `source` has caused too many denials to be given a review now. */
bool rulings_refuse(const Rulings *rulings, const char *source);

/* Has the API server asked, at the expense of `source`. Takes the body over. */
void ruling_review(Rulings *rulings, Ruling *ruling, const char *source, Json *body);

/* Whether the review is waiting for a source that is being refused. */
bool ruling_hopeless(const Ruling *ruling);

/* Drops the review if it is still waiting for its throttle. */
void ruling_withdraw(Ruling *ruling);

/* For how long reviews have been waiting with none answered. */
Millis rulings_silence(const Rulings *rulings);

/* Whether reviews have just failed to reach the API server, or it has fallen silent. */
bool rulings_out_of_reach(const Rulings *rulings);
