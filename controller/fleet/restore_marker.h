/* Private to fleet/: the ConfigMap that records when etcd was last restored from a backup.
 *
 * After a restore, a pod that looks parked may be in a session, or may have had one and no reset.
 * The marker is hashed into every org's version, so a new value outdates all workers that exist, on
 * every server. Whichever server notices a restore writes it. */
#pragma once

#include "base/loop.h"
#include "kube/client.h"

typedef struct RestoreMarker RestoreMarker;

/* `changed` runs after the first list, and whenever the value changes. */
RestoreMarker *restore_marker_new(KubeClient *client, const char *namespace, Callback *changed,
                                  void *context);
void restore_marker_free(RestoreMarker *marker);

bool restore_marker_synced(const RestoreMarker *marker);

/* NULL if no restore was ever recorded. */
const char *restore_marker_value(const RestoreMarker *marker);

/* Records a restore that was later than `not_before`, on the wall clock, unless the marker is later
 * than that already. */
void restore_marker_record(RestoreMarker *marker, Millis not_before);

/* Whether a restore is still to be recorded. No worker may be handed out until it is. */
bool restore_marker_pending(const RestoreMarker *marker);
