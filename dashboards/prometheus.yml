global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - "*.rules.yml"

scrape_configs:
  - job_name: toolsight
    static_configs:
      - targets: ["127.0.0.1:7117"]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]
