global:
  scrape_interval: 30s
  evaluation_interval: 30s
  external_labels:
    # Where compose.yml puts the runbook. Elsewhere, remove this, and alerts link to toolsight's own.
    toolsight_runbook: http://127.0.0.1:9090/user/runbook.html

rule_files:
  - "*.rules.yml"

scrape_configs:
  - job_name: toolsight
    # For a collector that has tokens:
    # authorization: { credentials_file: read.token }
    static_configs:
      - targets: ["127.0.0.1:7117"]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]
