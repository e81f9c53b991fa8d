#include "support/harness.h"

SUITE(version_spelling);

#define SPELT_OUT "{'template': {'metadata': {'labels': {}}, 'spec': {'tolerations': []}}}"
#define TIDIED "{'template': {'metadata': null, 'spec': {'tolerations': null}}}"

Test(version_spelling, tidying_a_template_outdates_no_worker) {
    pool_create_hookless(IMAGE_EMPTY, SPELT_OUT);
    org_create("acme", NULL);
    Server *shim = servers_start();
    const Session *parked = park(shim, "acme", 1, NULL);
    pool_edit(TIDIED);
    ASSERT_TEXT(acquire(shim, "acme", NULL).uid, parked->uid);
}

Test(version_spelling, an_alias_in_the_status_holds_for_every_server_and_through_restarts) {
    pool_create_hookless(IMAGE_EMPTY, SPELT_OUT);
    org_create("acme", NULL);
    Server *controller = controller_start(NULL);
    EVENTUALLY(status_text(ORGS, "acme", "version"));
    server_stop(controller);
    api_patch(ORGS, "acme/status",
              str("{'status': {'versionAlias': {'hash': '%s', 'version': '0123456789abcdef'}}}",
                  status_text(ORGS, "acme", "version")));

    server_restart(controller);
    pool_edit(TIDIED);
    ASSERT_TEXT(worker_label(acquire(shim_start(NULL), "acme", NULL).worker, "version"),
                "0123456789abcdef");
    EVENTUALLY(status_count(ORGS, "acme", "hot") == 1);
    ASSERT_TEXT(status_text(ORGS, "acme", "version"), "0123456789abcdef");
}
