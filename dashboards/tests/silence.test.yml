# A silent agent. Each series gives two hours a week ago, two hours yesterday, and then today.
rule_files: [../health.rules.yml]
evaluation_interval: 5m

tests:
  - name: only an agent that was busy both yesterday and last week warns, and until it is back
    interval: 5m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x2100 }
      - {
          series: 'toolsight_window_turns{agent="support", window="1h", job="app", instance="a"}',
          values: 500x23 0x1703 400x23 0x263 0x47 9x9,
        }
      - {
          series: 'toolsight_window_turns{agent="support", window="1h", job="app", instance="b"}',
          values: 500x23 0x1703 400x23 0x263 0x47 9x9,
        }
      - {
          series: 'toolsight_window_turns{agent="saturday", window="1h", job="app", instance="a"}',
          values: 2x23 0x1703 400x23 0x263 0x57,
        }
      - {
          series: 'toolsight_window_turns{agent="holiday", window="1h", job="app", instance="a"}',
          values: 500x23 0x1703 2x23 0x263 0x57,
        }
      - {
          series: 'toolsight_window_turns{agent="night", window="1h", job="app", instance="a"}',
          values: 5x23 0x1703 5x23 0x263 0x57,
        }
      - {
          series: 'toolsight_window_turns{agent="slow", window="1h", job="app", instance="a"}',
          values: 500x23 0x1703 400x23 0x263 1x57,
        }
    alert_rule_test:
      - { alertname: ToolsightAgentSilent, eval_time: 7d25m, exp_alerts: [] }
      - alertname: ToolsightAgentSilent
        eval_time: 7d30m
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: An agent is silent at an hour when it is usually busy.
              description: >-
                Agent support has had no turn for over an hour. The same hour had 400 yesterday and 500 a week ago.
                Check that it is running and that its client is still wrapped.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightagentsilent
              dashboard_url: http://127.0.0.1:3000/d/toolsight-health?var-agent=support
      - { alertname: ToolsightAgentSilent, eval_time: 7d4h, exp_alerts: [] }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (ALERTS{alertstate="firing"})'
        eval_time: 7d3h
        exp_samples:
          - { labels: '{alertname="ToolsightAgentSilent", agent="support"}', value: 1 }

  - name: silence that another warning explains is left to it
    interval: 5m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x2100 }
      - {
          series: 'toolsight_window_turns{agent="support", window="1h", job="app", instance="a"}',
          values: 500x23 0x1703 400x23 0x263 0x23,
        }
      - { series: 'toolsight_seen_calls_total{job="app", instance="a"}', values: 0x2015 100+100x23 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 7d90m
        exp_samples:
          - { labels: '{alertname="ToolsightNoTurnsRecorded"}', value: 1 }
