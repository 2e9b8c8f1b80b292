# docker compose -f dashboards/compose.yml up, then open http://127.0.0.1:3000. See docs/dashboards.md.
name: toolsight

services:
  toolsight:
    image: node:24.11.0-bookworm-slim
    init: true
    working_dir: /app
    # It builds in a copy, since the host's node_modules may be for another platform.
    command:
      - sh
      - -ec
      - |
        cd /repository
        cp -R package.json package-lock.json tsconfig.json LICENSE src migrations scripts docs /app
        cd /app
        npm ci --no-audit --no-fund
        node -e "import('./dist/src/server/runbook.js').then((m) => m.runbookPage()).then(console.log)" > /pages/runbook.html
        exec node dist/src/cli/main.js ${TOOLSIGHT_COMMAND:-demo} --port 7117
    environment:
      # Only `serve` reads this. The demo keeps its traffic in memory.
      TOOLSIGHT_STORE: ${TOOLSIGHT_STORE:-/data/toolsight.db}
    volumes:
      - ..:/repository:ro
      - ${TOOLSIGHT_DATA:-toolsight}:/data
      - pages:/pages
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7117/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      start_period: 10m
    # toolsight listens on loopback only, so the others share its network, and their ports are published here.
    ports:
      - 127.0.0.1:3000:3000 # Grafana
      - 127.0.0.1:9090:9090 # Prometheus
      - 127.0.0.1:9093:9093 # Alertmanager

  prometheus:
    image: prom/prometheus:v3.5.0
    network_mode: service:toolsight
    depends_on: &after-toolsight
      toolsight:
        condition: service_healthy
        restart: true
    command:
      - --config.file=/etc/toolsight/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.external-url=http://127.0.0.1:9090
      # The host cannot reach toolsight's own /runbook, so alerts link to a copy that Prometheus serves.
      - --web.user-assets=/pages
    volumes:
      - .:/etc/toolsight:ro
      - prometheus:/prometheus
      - pages:/pages:ro

  alertmanager:
    image: prom/alertmanager:v0.28.1
    network_mode: service:toolsight
    depends_on: *after-toolsight
    command:
      - --config.file=/etc/toolsight/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.external-url=http://127.0.0.1:9093
      - --cluster.listen-address=
    volumes:
      - .:/etc/toolsight:ro

  grafana:
    image: grafana/grafana:13.2.3
    network_mode: service:toolsight
    depends_on: *after-toolsight
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/toolsight/overview.json
    volumes:
      - ./provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - .:/etc/grafana/toolsight:ro

volumes:
  toolsight:
  prometheus:
  pages:
