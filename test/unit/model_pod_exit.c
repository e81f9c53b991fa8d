/* Which exits of a pod's other containers are final. */
#include "model/pod_exit.h"
#include "support/scratch.h"

#include <criterion/criterion.h>

TestSuite(pod_exit, .fini = scratch_release_all);

static bool is_final(const char *comparison, int exit_code) {
    return pod_has_dead_container(
        scratch_json(str("{'spec': {'containers': [{'name': 'helper', 'restartPolicy': 'Never',"
                         " 'restartPolicyRules': [{'action': 'Restart',"
                         " 'exitCodes': {'operator': '%s', 'values': [42]}}]}]},"
                         " 'status': {'containerStatuses': [{'name': 'helper',"
                         " 'state': {'terminated': {'exitCode': %d}}}]}}",
                         comparison, exit_code)),
        false);
}

Test(pod_exit, is_final_unless_a_restart_rule_matches_its_code) {
    cr_assert(is_final("In", 137) && is_final("NotIn", 42));
    cr_assert_not(is_final("In", 42) || is_final("NotIn", 137));
}
