apiVersion: 1

datasources:
  - name: Prometheus
    uid: toolsight-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    isDefault: true
    editable: false
    jsonData:
      # The scrape interval, from which Grafana works out $__rate_interval.
      timeInterval: 30s
