# Debian's PostgreSQL as the worker, unmodified: no hooks, so the readiness probe says when it is
# usable, and an org's sessions see each other's tables. It knows nothing of session tokens; the
# org's password and the NetworkPolicy keep others out. Create the password first:
#
#   kubectl create secret generic initech-postgres --from-literal=PGPASSWORD="$(openssl rand -hex 16)"
apiVersion: hotpool.dev/v1alpha1
kind: WorkerPool
metadata:
  name: postgres
spec:
  maxWorkers: 10
  reclaimIdle: true # at the cap, a request may take the place of an idle worker that no floor keeps
  defaultProfile: {cpu: 500m, memory: 256Mi}
  defaultTTL: 5m
  reuseWithoutReset: true
  template:
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: hotpool-example-postgres:0.1.0 # the target `example-postgres` of hack/Dockerfile
          command:
            - bash
            - -ec
            - |
              cd /usr/lib/postgresql/*/bin
              ./initdb --username=postgres --auth=scram-sha-256 --encoding=UTF8 --no-sync \
                --pwfile=<(echo "${PGPASSWORD:?the org must set it}")
              echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
              exec ./postgres -c listen_addresses='*' -c unix_socket_directories=
          env:
            - {name: PGDATA, value: /data/postgres}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            exec:
              command: [bash, -c, /usr/lib/postgresql/*/bin/pg_isready -h 127.0.0.1 -U postgres]
            periodSeconds: 1
            timeoutSeconds: 3
          volumeMounts:
            - {name: data, mountPath: /data}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - {name: data, emptyDir: {}}
---
apiVersion: hotpool.dev/v1alpha1
kind: Org
metadata:
  name: initech
spec:
  pool: postgres
  defaultWorkerMinHotIdle: 1
  maxWorkers: 3
  envFrom:
    - secretRef: {name: initech-postgres}
