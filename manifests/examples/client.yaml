# acme's application: it may use acme's workers, and no other org's.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: acme-app
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: acme-client
rules:
  - apiGroups: [hotpool.dev]
    resources: [orgs/ready]
    resourceNames: [acme]
    verbs: [get, create]
  - apiGroups: [hotpool.dev]
    resources: [orgs/sessions]
    resourceNames: [acme]
    verbs: [create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: acme-client
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: acme-client}
subjects:
  - {kind: ServiceAccount, name: acme-app}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: acme-workers
spec:
  podSelector:
    matchLabels: {hotpool.dev/org: acme}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: acme-app}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: acme-app
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: acme-app}
  template:
    metadata:
      labels: {app.kubernetes.io/name: acme-app}
    spec:
      serviceAccountName: acme-app
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: app
          image: acme-app:1.0 # yours
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          volumeMounts:
            - {name: hotpool, mountPath: /var/run/hotpool, readOnly: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: hotpool
          projected:
            sources:
              - serviceAccountToken: {audience: hotpool, path: token, expirationSeconds: 600}
              - configMap: {name: hotpool-ca}
