# From the top of the checkout:
#
#   docker build -f hack/Dockerfile -t hotpool:0.1.0 .
#   docker build -f hack/Dockerfile -t hotpool-example-worker:0.1.0 --target example-worker .
#   docker build -f hack/Dockerfile -t hotpool-example-postgres:0.1.0 --target example-postgres .

FROM debian:12-slim AS build
WORKDIR /src
COPY hack/setup.sh hack/
RUN hack/setup.sh build apt:ca-certificates
COPY . .
RUN make -j"$(nproc)" rootfs

FROM debian:12-slim AS example-postgres
RUN apt-get update && apt-get install -y --no-install-recommends postgresql && rm -rf /var/lib/apt/lists
USER 65534:65534

FROM scratch AS example-worker
COPY --from=build /src/build/rootfs/hotpool-example-worker/ /
USER 65532:65532
ENTRYPOINT ["/hotpool-example-worker"]

FROM scratch AS hotpool
COPY --from=build /src/build/rootfs/hotpool/ /
USER 65532:65532
