# `kubectl hotpool run` and `warm` call the shim as this account, which may use every org here.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hotpool-cli
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hotpool-cli
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hotpool-client}
subjects:
  - {kind: ServiceAccount, name: hotpool-cli}
---
# The group hotpool-operators may use the plugin here. It also needs, once for the cluster:
#   kubectl -n hotpool-system create rolebinding operators --role hotpool-plugin --group hotpool-operators
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hotpool-viewers
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hotpool-viewer}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: hotpool-operators}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hotpool-operators
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hotpool-operator}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: hotpool-operators}
