# A minimal Alertmanager for toolsight's rules. It tells nobody until you give the receivers an integration.
route:
  receiver: tickets
  group_by: [agent]
  group_wait: 1m
  group_interval: 15m
  repeat_interval: 1d
  routes:
    - matchers: ['severity="critical"']
      receiver: pager
      group_wait: 10s
      group_interval: 1m
      # Longer than a change is reported for, so that one incident pages once.
      repeat_interval: 3d

inhibit_rules:
  - source_matchers: ['alertname=~"Toolsight.+"', 'severity="critical"']
    target_matchers: ['alertname=~"Toolsight.+"', 'severity="warning"']
    equal: [agent]

receivers:
  # Add pagerduty_configs, slack_configs, webhook_configs or the like to each.
  - name: pager
  - name: tickets
