# Closes the workers of every pool in this namespace to all but hotpool's own hook calls. Each org
# then admits its own application, as client.yaml does.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hotpool-workers
spec:
  podSelector:
    matchExpressions:
      - {key: hotpool.dev/pool, operator: Exists}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: hotpool-system}
          podSelector:
            matchLabels: {app.kubernetes.io/part-of: hotpool}
      ports:
        - port: 8080
