/* Calls about an org or a pool itself: its status, its finalizer, its checks and its fixtures. */
#pragma once

#include "reconcile/books.h"

/* An org, or with a NULL `org` the pool. */
typedef struct Subject {
    Pool *pool;
    Org *org;
} Subject;

/* Takes in the reply, and returns whether the chore is done; otherwise it backs off. */
typedef bool ChoreDone(Term *term, Subject subject, int64_t generation, const KubeReply *reply);

/* Whether the chore may start now. If not, its subject is looked at again when it may. An edit of
 * the subject cuts a back-off short. */
bool chore_is_free(Term *term, Subject subject, ChoreKind kind);

/* Sends a request in the subject's namespace. Once it is answered, the subject is reviewed. */
void chore_start(Term *term, Subject subject, ChoreKind kind, KubeRequest request, ChoreDone *done);

/* The chore that patches the subject itself, or a subresource of it. */
void chore_patch(Term *term, Subject subject, ChoreKind kind, const char *subresource, Json *patch);

/* Adds the drain finalizer, or removes it from a subject that is being deleted and has drained. */
void chore_finalizer(Term *term, Subject subject, bool drained);

const Meta *subject_meta(Subject subject);
