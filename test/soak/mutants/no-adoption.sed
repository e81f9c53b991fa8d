# A request never takes over a start whose caller has hung up, and gets a pod of its own.
s/if (match_is_compatible(start, profile))/if (false)/
