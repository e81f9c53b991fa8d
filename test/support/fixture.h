/* A test's surroundings: its cluster, its namespace and its folder. */
#pragma once

#include <criterion/criterion.h>

/* Tests that share the cluster of `hack/cluster.sh run`. */
#define SUITE(name) TestSuite(name, .init = fixture_set_up, .fini = fixture_tear_down)

/* Tests that each get a cluster of their own, which they may disturb. */
#define PRIVATE_SUITE(name) \
    TestSuite(name, .init = fixture_set_up_private, .fini = fixture_tear_down)

void fixture_set_up(void);
void fixture_set_up_private(void);

/* Stops the servers, and fails the test if one did not exit cleanly. */
void fixture_tear_down(void);

const char *test_namespace(void);

/* A path in the test's own folder. Each *.log there is shown if the test fails. */
const char *test_path(const char *name);

/* A path in the cluster's folder; hack/cluster.sh lists what is there. */
const char *cluster_path(const char *name);

/* The one line of such a file, such as "server" or "token". */
const char *cluster_fact(const char *name);

/* Runs `hack/cluster.sh ACTION PART` on a private cluster. */
void cluster_disturb(const char *action, const char *part);
