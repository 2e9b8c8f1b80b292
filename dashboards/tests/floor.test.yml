# Recall under the floor.
rule_files: [../quality.rules.yml]
evaluation_interval: 1m

tests:
  - name: two replicas warn once on the assumed basis, when probes are too few
    interval: 1m
    input_series:
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="support", window="1d", basis="assumed", instance="a"}',
          values: 0.743x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="support", window="1d", basis="assumed", instance="a"}',
          values: 400x40,
        }
      - {
          series: 'toolsight_retrieval_recall_ratio{agent="support", window="1d", basis="assumed", instance="a"}',
          values: 0.7x40,
        }
      - {
          series: 'toolsight_retrieval_recall_ratio{agent="support", window="7d", basis="assumed", instance="a"}',
          values: 0.85x40,
        }
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="support", window="1d", basis="assumed", instance="b"}',
          values: 0.743x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="support", window="1d", basis="assumed", instance="b"}',
          values: 400x40,
        }
      - {
          series: 'toolsight_retrieval_recall_ratio{agent="support", window="1d", basis="assumed", instance="b"}',
          values: 0.7x40,
        }
      - {
          series: 'toolsight_retrieval_recall_ratio{agent="support", window="7d", basis="assumed", instance="b"}',
          values: 0.85x40,
        }
      - { series: 'toolsight_retrieval_recall_high_ratio{agent="support", window="1d", basis="probe"}', values: 1x40 }
      - { series: 'toolsight_retrieval_recall_denominator{agent="support", window="1d", basis="probe"}', values: 49x40 }
      - {
          series: 'toolsight_tool_rate_numerator{agent="support", window="1d", basis="assumed", rate="retrieval_recall", tool="refund", instance="a"}',
          values: 20x40,
        }
      - {
          series: 'toolsight_tool_rate_denominator{agent="support", window="1d", basis="assumed", rate="retrieval_recall", tool="refund", instance="a"}',
          values: 60x40,
        }
      - {
          series: 'toolsight_tool_rate_numerator{agent="support", window="1d", basis="assumed", rate="retrieval_recall", tool="refund", instance="b"}',
          values: 20x40,
        }
      - {
          series: 'toolsight_tool_rate_denominator{agent="support", window="1d", basis="assumed", rate="retrieval_recall", tool="refund", instance="b"}',
          values: 60x40,
        }
      - {
          series: 'toolsight_tool_rate_numerator{agent="support", window="1d", basis="assumed", rate="retrieval_recall", tool="cancel", instance="a"}',
          values: 90x40,
        }
      - {
          series: 'toolsight_tool_rate_denominator{agent="support", window="1d", basis="assumed", rate="retrieval_recall", tool="cancel", instance="a"}',
          values: 100x40,
        }
      - {
          series: 'toolsight_tool_rate_numerator{agent="support", window="1d", basis="assumed", rate="retrieval_recall", tool="other", instance="a"}',
          values: 170x40,
        }
      - {
          series: 'toolsight_tool_rate_denominator{agent="support", window="1d", basis="assumed", rate="retrieval_recall", tool="other", instance="a"}',
          values: 240x40,
        }
    alert_rule_test:
      - { alertname: ToolsightRecallUnderFloor, eval_time: 29m, exp_alerts: [] }
      - alertname: ToolsightRecallUnderFloor
        eval_time: 30m
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: Retrieval recall is under its floor, even at best.
              description: >-
                For agent support, retrieval recall is 70.0% over the last day, against 85.0% over the week. With 400
                needs it is at best 74.3%, under the floor of 80.0% (basis: assumed, which counts unreported failures as
                successes). Worst tool in real traffic: refund. Mend the names and descriptions of the most missed
                tools.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightrecallunderfloor
              dashboard_url: http://127.0.0.1:3000/d/toolsight-tools?var-agent=support
              page_url: http://127.0.0.1:7117/ui?agent=support

  - name: enough probes overrule a rosy assumed basis
    interval: 1m
    input_series:
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="support", window="1d", basis="probe"}',
          values: 0.691x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="support", window="1d", basis="probe"}',
          values: 100x40,
        }
      - { series: 'toolsight_retrieval_recall_ratio{agent="support", window="1d", basis="probe"}', values: 0.6x40 }
      - { series: 'toolsight_retrieval_recall_ratio{agent="support", window="7d", basis="probe"}', values: 0.62x40 }
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="support", window="1d", basis="assumed"}',
          values: 0.995x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="support", window="1d", basis="assumed"}',
          values: 5000x40,
        }
    alert_rule_test:
      - alertname: ToolsightRecallUnderFloor
        eval_time: 30m
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: Retrieval recall is under its floor, even at best.
              description: >-
                For agent support, retrieval recall is 60.0% over the last day, against 62.0% over the week. With 100
                needs it is at best 69.1%, under the floor of 80.0% (basis: probe). Mend the names and descriptions of
                the most missed tools.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightrecallunderfloor
              dashboard_url: http://127.0.0.1:3000/d/toolsight-tools?var-agent=support
              page_url: http://127.0.0.1:7117/ui?agent=support

  - name: thin data, an interval that reaches the floor, the labelled basis and healthy probes stay quiet
    interval: 1m
    input_series:
      - { series: 'toolsight_retrieval_recall_high_ratio{agent="night", window="1d", basis="assumed"}', values: 0.7x40 }
      - { series: 'toolsight_retrieval_recall_denominator{agent="night", window="1d", basis="assumed"}', values: 4x40 }
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="unsure", window="1d", basis="assumed"}',
          values: 0.82x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="unsure", window="1d", basis="assumed"}',
          values: 100x40,
        }
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="corrected", window="1d", basis="labelled"}',
          values: 0.15x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="corrected", window="1d", basis="labelled"}',
          values: 500x40,
        }
      - { series: 'toolsight_retrieval_recall_high_ratio{agent="probed", window="1d", basis="probe"}', values: 0.94x40 }
      - { series: 'toolsight_retrieval_recall_denominator{agent="probed", window="1d", basis="probe"}', values: 100x40 }
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="probed", window="1d", basis="assumed"}',
          values: 0.75x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="probed", window="1d", basis="assumed"}',
          values: 400x40,
        }
    alert_rule_test:
      - { alertname: ToolsightRecallUnderFloor, eval_time: 40m, exp_alerts: [] }

  - name: a reviewed audit overrules a rosy assumed basis, once its sample and not its weight is large enough
    interval: 1m
    input_series:
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="audited", window="1d", basis="assumed"}',
          values: 0.99x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="audited", window="1d", basis="assumed"}',
          values: 900x40,
        }
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="audited", window="1d", basis="estimated"}',
          values: 0.7x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="audited", window="1d", basis="estimated"}',
          values: 900x40,
        }
      - { series: 'toolsight_audit_sample{agent="audited", window="1d", rate="retrieval_recall"}', values: 50x40 }
      - { series: 'toolsight_retrieval_recall_high_ratio{agent="thin", window="1d", basis="assumed"}', values: 0.99x40 }
      - { series: 'toolsight_retrieval_recall_denominator{agent="thin", window="1d", basis="assumed"}', values: 900x40 }
      - {
          series: 'toolsight_retrieval_recall_high_ratio{agent="thin", window="1d", basis="estimated"}',
          values: 0.7x40,
        }
      - {
          series: 'toolsight_retrieval_recall_denominator{agent="thin", window="1d", basis="estimated"}',
          values: 900x40,
        }
      - { series: 'toolsight_audit_sample{agent="thin", window="1d", rate="retrieval_recall"}', values: 49x40 }
    promql_expr_test:
      - expr: agent_basis:toolsight_retrieval_recall_high_ratio:max1d
        eval_time: 5m
        exp_samples:
          - {
              labels: 'agent_basis:toolsight_retrieval_recall_high_ratio:max1d{agent="audited", basis="estimated"}',
              value: 0.7,
            }
          - {
              labels: 'agent_basis:toolsight_retrieval_recall_high_ratio:max1d{agent="thin", basis="assumed"}',
              value: 0.99,
            }
