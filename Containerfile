# Docker and podman resolve a short image name differently, so the registry must be named. Without it the build stops
# at the invalid reference below, which says what to do.
ARG BASE_REGISTRY=PASS--build-arg-BASE_REGISTRY-with-the-registry-that-has-ubi9:
ARG BUILDER=${BASE_REGISTRY}/ubi9/nodejs-22
ARG RUNTIME=${BASE_REGISTRY}/ubi9/nodejs-22-minimal

FROM ${BUILDER} AS build
COPY --chown=1001:0 package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY --chown=1001:0 . .
RUN npm run build

FROM ${RUNTIME}
COPY --from=build /opt/app-root/src/dist/controller.cjs /opt/guest-drain/
COPY --from=build /opt/app-root/src/dist/plugin /opt/guest-drain/plugin
COPY --from=build /opt/app-root/src/dist/cli.cjs /usr/local/bin/kubectl-guest_drain
COPY bin/kubectl_complete-guest_drain /usr/local/bin/
COPY LICENSE /licenses/
USER 1001
ENTRYPOINT ["node", "/opt/guest-drain/controller.cjs"]
