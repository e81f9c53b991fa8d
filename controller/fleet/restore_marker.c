#include "fleet/restore_marker.h"

#include "base/log.h"
#include "credentials/watched_object.h"

#define MARKER_CONFIG_MAP "hotpool-restore"
#define MARKER_ENTRY "restoredAt"

enum {
    MAX_CLOCK_SKEW = MINUTE
};

struct RestoreMarker {
    WatchedObject *config_map;
    char *value;
    bool synced;
    Millis pending_after; /* the `not_before` of the restore that is to be recorded, or 0 */
    Callback *changed;
    void *context;
};

/* A mistyped time in the future must not hide every restore until then. */
static bool is_later_than(const RestoreMarker *marker, Millis instant) {
    Millis recorded;
    return timestamp_parse(marker->value, &recorded) && recorded > instant &&
           recorded < clock_wall() + MAX_CLOCK_SKEW;
}

/* A deleted marker is written again, or the workers from before it would be current once more. */
static void write_if_needed(RestoreMarker *marker) {
    const Timestamp now = timestamp_format(clock_wall());
    const char *wanted = marker->pending_after ? now.text : marker->value;
    if (wanted && watched_object_writable(marker->config_map) &&
        !text_equal(wanted, watched_object_text(marker->config_map, MARKER_ENTRY)))
        watched_object_write(marker->config_map, JSON_OBJECT({MARKER_ENTRY, json_string(wanted)}));
}

static void on_changed(void *context) {
    RestoreMarker *marker = context;
    const char *stored = watched_object_text(marker->config_map, MARKER_ENTRY);
    bool is_new = stored && !text_equal(stored, marker->value);
    if (is_new) {
        LOG_INFO("workers from before the last restore of etcd are outdated", MARKER_ENTRY, stored);
        text_replace(&marker->value, stored);
    }
    if (is_later_than(marker, marker->pending_after))
        marker->pending_after = 0;
    write_if_needed(marker);

    bool was_synced = marker->synced;
    marker->synced = watched_object_synced(marker->config_map);
    if (is_new || marker->synced != was_synced)
        marker->changed(marker->context);
}

RestoreMarker *restore_marker_new(KubeClient *client, const char *namespace, Callback *changed,
                                  void *context) {
    RestoreMarker *marker = NEW(RestoreMarker, .changed = changed, .context = context);
    marker->config_map = watched_object_new(client, &KUBE_CONFIG_MAPS, namespace, MARKER_CONFIG_MAP,
                                            on_changed, marker);
    return marker;
}

void restore_marker_free(RestoreMarker *marker) {
    if (!marker)
        return;
    watched_object_free(marker->config_map);
    free(marker->value);
    free(marker);
}

bool restore_marker_synced(const RestoreMarker *marker) {
    return marker->synced;
}

const char *restore_marker_value(const RestoreMarker *marker) {
    return marker->value;
}

void restore_marker_record(RestoreMarker *marker, Millis not_before) {
    not_before = millis_clamp(not_before, 1, clock_wall() - 1);
    if (not_before <= marker->pending_after || is_later_than(marker, not_before))
        return;
    if (!marker->pending_after)
        LOG_WARN("etcd was restored from a backup; outdating all workers");
    marker->pending_after = not_before;
    write_if_needed(marker);
}

bool restore_marker_pending(const RestoreMarker *marker) {
    return marker->pending_after;
}
