ARG BUILDER=ubi9/nodejs-22
ARG RUNTIME=ubi9/nodejs-22-minimal

FROM ${BUILDER} AS build
COPY --chown=1001:0 package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY --chown=1001:0 . .
RUN npm run build

FROM ${RUNTIME}
COPY --from=build /opt/app-root/src/dist/controller.cjs /opt/guest-drain/
COPY --from=build /opt/app-root/src/dist/plugin /opt/guest-drain/plugin
COPY LICENSE /licenses/
USER 1001
ENTRYPOINT ["node", "/opt/guest-drain/controller.cjs"]
