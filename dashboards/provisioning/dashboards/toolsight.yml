apiVersion: 1

providers:
  - name: toolsight
    folder: toolsight
    type: file
    allowUiUpdates: false
    options:
      path: /etc/grafana/toolsight
