# For the Prometheus Operator and Grafana's dashboard sidecar: kubectl apply -k manifests/monitoring
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hotpool-system
labels:
  - pairs: {app.kubernetes.io/part-of: hotpool}
resources:
  - pod-monitor.yaml
  - rules.yaml
configMapGenerator:
  - name: hotpool-dashboard
    files: [hotpool.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
