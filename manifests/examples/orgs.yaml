# acme keeps its last used worker warm for good; globex's workers go when their TTL ends.
apiVersion: hotpool.dev/v1alpha1
kind: Org
metadata:
  name: acme
spec:
  pool: analytics
  defaultWorkerMinHotIdle: 1
  maxWorkers: 10
---
apiVersion: hotpool.dev/v1alpha1
kind: Org
metadata:
  name: globex
spec:
  pool: analytics
  maxWorkers: 10
