# An outdated parked worker keeps its place in a full pool, until the version reaper gets to it.
s/return CAUSE_OUTDATED;/return CAUSE_NONE;/
