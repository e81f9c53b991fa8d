# hotpool for every namespace of the cluster: kubectl apply -k manifests
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - base
