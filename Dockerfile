# The collector: see docs/collector.md. This file has not been built; its steps were run by hand, outside a container.
FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
# The package's own prepare script needs the source, and no dependency needs a script.
RUN npm ci --ignore-scripts
COPY tsconfig.json LICENSE ./
COPY scripts scripts
COPY migrations migrations
COPY src src
RUN npm run build

FROM node:24-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
# The optional packages are for an older Node's SQLite and for the lab's embeddings.
RUN npm ci --ignore-scripts --omit=dev --omit=optional

FROM node:24-slim
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY docs/alerts.md docs/
RUN mkdir /data && chown node:node /data
# The image's user "node", by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
# A pool size of 0 gives V8 as many helper threads as there are cores to spare, not four.
# With a fixed threshold, glibc gives large buffers back once they are freed.
ENV NODE_ENV=production \
    NODE_OPTIONS="--max-semi-space-size=16 --v8-pool-size=0" \
    MALLOC_MMAP_THRESHOLD_=131072 \
    TOOLSIGHT_STORE=/data/toolsight.db \
    TOOLSIGHT_HOST=0.0.0.0 \
    TOOLSIGHT_PORT=7117 \
    TOOLSIGHT_LOG_LEVEL=info
EXPOSE 7117
# Not /readyz: an unhealthy container may be restarted, which does not mend its database.
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.TOOLSIGHT_PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
# Not through npm or a shell, which would keep SIGTERM from it.
ENTRYPOINT ["node", "/app/dist/src/cli/main.js"]
CMD ["serve"]
