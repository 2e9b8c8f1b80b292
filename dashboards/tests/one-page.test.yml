# One incident pages once.
rule_files: [../quality.rules.yml]
evaluation_interval: 30s

tests:
  - name: of checks that cross together only the first pages, whatever the external labels
    interval: 1m
    external_labels:
      cluster: eu
      replica: one
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="server_tools"}', values: 3x180 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="searching"}', values: 3x180 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall"}', values: 3x180 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="selection_accuracy"}', values: 3x180 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="tool_recall"}', values: 3x180 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="tool_selection"}', values: 3x180 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="ToolsightServerVanished", agent="support"}', value: 1 }

  - name: a check that crosses one round ahead pages alone
    interval: 30s
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="tool_recall"}', values: 2x20 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall"}', values: 0 2x19 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="ToolsightToolCollapse", agent="support"}', value: 1 }

  - name: a firing alert is not dropped for an earlier one in the list
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="tool_recall"}', values: 2x180 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="server_tools"}', values: 0x9 5x170 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="ToolsightToolCollapse", agent="support"}', value: 1 }
      - expr: 'count by (alertname, agent) (ALERTS{alertstate="firing"})'
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="ToolsightToolCollapse", agent="support"}', value: 1 }

  - name: a fault that outlasts the first pages an hour after that one resolves
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="server_tools"}', values: 2x9 0x120 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall"}', values: 2x130 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (ALERTS{alertstate="firing"})'
        eval_time: 39m
        exp_samples:
          - { labels: '{alertname="ToolsightServerVanished", agent="support"}', value: 1 }
      - expr: 'count by (alertname, agent) (ALERTS{alertstate="firing"})'
        eval_time: 40m
        exp_samples: []
      - expr: 'count by (alertname, agent) (ALERTS{alertstate="firing"})'
        eval_time: 99m
        exp_samples: []
      - expr: 'count by (alertname, agent) (ALERTS{alertstate="firing"})'
        eval_time: 102m
        exp_samples:
          - { labels: '{alertname="ToolsightRecallDrop", agent="support"}', value: 1 }

  - name: agents page apart
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="server_tools"}', values: 2x10 }
      - { series: 'toolsight_change_evidence_ratio{agent="sales", check="retrieval_recall"}', values: 0 0 2x8 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="ToolsightServerVanished", agent="support"}', value: 1 }
          - { labels: '{alertname="ToolsightRecallDrop", agent="sales"}', value: 1 }

  - name: neither a warning nor someone else's alert holds a page back
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="lookalikes"}', values: 2x30 }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall"}', values: 0x19 2x10 }
      - {
          series: 'ALERTS{alertname="HighLatency", alertstate="firing", severity="critical", agent="support"}',
          values: 1x30,
        }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (ALERTS{alertstate="firing", alertname="ToolsightRecallDrop"})'
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="ToolsightRecallDrop", agent="support"}', value: 1 }

  - name: wobbling evidence and a gap in the scrapes fire without a break, in all 359 rounds from 1m to 3h
    interval: 1m
    input_series:
      - {
          series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall"}',
          values: 1.1x4 0.5x59 1.2x4 0.2x24 0.7x4 0.1x24 1.1x4 stale _x19 0.9x40,
        }
    promql_expr_test:
      - expr: 'sum by (alertname, agent) (count_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="ToolsightRecallDrop", agent="support"}', value: 359 }

  - name: a spike shorter than the wait never pages, though the evidence stays above the hold
    interval: 1m
    input_series:
      - {
          series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall"}',
          values: 0.9x4 1.5 0.9x60,
        }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 1h
        exp_samples: []
