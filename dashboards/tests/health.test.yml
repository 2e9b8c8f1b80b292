# Blindness: each cause raises one warning.
rule_files: [../health.rules.yml]
evaluation_interval: 1m

tests:
  - name: a target that served our metrics goes down
    interval: 1m
    input_series:
      - { series: 'up{job="app", instance="a"}', values: 1x4 0x60 }
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x4 stale }
      - { series: 'up{job="unrelated", instance="c"}', values: 0x60 }
    alert_rule_test:
      - { alertname: ToolsightTargetDown, eval_time: 9m, exp_alerts: [] }
      - alertname: ToolsightTargetDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { job: app, severity: warning }
            exp_annotations:
              summary: Prometheus cannot scrape toolsight.
              description: >-
                Scrapes fail for 1 of the targets of job app, such as a. Prometheus's targets page gives the error.
              runbook_url: http://127.0.0.1:7117/runbook#toolsighttargetdown
              dashboard_url: http://127.0.0.1:3000/d/toolsight-health
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="ToolsightTargetDown"}', value: 1 }

  - name: a target of the job toolsight never came up
    interval: 1m
    input_series:
      - { series: 'up{job="toolsight", instance="a"}', values: 0x60 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="ToolsightTargetDown"}', value: 1 }

  - name: a restart is quiet
    interval: 1m
    input_series:
      - { series: 'up{job="app", instance="a"}', values: 1 0x3 1x60 }
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1 stale _x3 1x60 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 1h
        exp_samples: []

  - name: nothing serves our metrics
    interval: 1m
    input_series:
      - { series: 'up{job="app", instance="a"}', values: 1x20 }
    alert_rule_test:
      - { alertname: ToolsightAbsent, eval_time: 9m, exp_alerts: [] }
      - alertname: ToolsightAbsent
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Prometheus has no metrics from toolsight.
              description: >-
                No target serves toolsight's metrics, so no other alert can fire. Check the scrape configuration.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightabsent
              dashboard_url: http://127.0.0.1:3000/d/toolsight-health

  - name: the store is down for two replicas, with all that follows from it
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 0x120 1x60 }
      - { series: 'toolsight_store_up{job="app", instance="b"}', values: 0x120 1x60 }
      - { series: 'toolsight_seen_calls_total{job="app", instance="a"}', values: 0+10x180 }
      - {
          series: 'toolsight_dropped_exchanges_total{reason="queue_full", job="app", instance="a"}',
          values: 0+10x120 1200x60,
        }
      - {
          series: 'toolsight_last_turn_timestamp_seconds{agent="support", job="app", instance="a"}',
          values: _x120 7260+60x60,
        }
    alert_rule_test:
      - { alertname: ToolsightStoreDown, eval_time: 4m, exp_alerts: [] }
      - alertname: ToolsightStoreDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: { job: app, severity: warning }
            exp_annotations:
              summary: toolsight cannot read its store.
              description: >-
                The store is down or too slow for 2 of the targets of job app, such as a. They can detect no change.
                That process's log gives the error.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightstoredown
              dashboard_url: http://127.0.0.1:3000/d/toolsight-health
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="ToolsightStoreDown"}', value: 1 }

  - name: one slow scrape is quiet
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1 0 1x20 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 20m
        exp_samples: []

  - name: a first burst of losses warns, and names the commonest reason
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x60 }
      - { series: 'toolsight_seen_calls_total{job="app", instance="a"}', values: 0+10x60 }
      - { series: 'toolsight_last_turn_timestamp_seconds{agent="support", job="app", instance="a"}', values: 0+60x60 }
      - { series: 'toolsight_dropped_exchanges_total{reason="expired", job="app", instance="a"}', values: 0x39 3x20 }
      - { series: 'toolsight_unreadable_responses_total{job="app", instance="a"}', values: 0x39 27x20 }
    alert_rule_test:
      - { alertname: ToolsightExchangesLost, eval_time: 49m, exp_alerts: [] }
      - alertname: ToolsightExchangesLost
        eval_time: 50m
        exp_alerts:
          - exp_labels: { job: app, severity: warning }
            exp_annotations:
              summary: Model calls are dropped or cannot be read.
              description: >-
                Job app lost 30 of 300 model calls in 30 minutes, mostly as unreadable. The rates leave them out. The
                runbook has a cure for each reason.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightexchangeslost
              dashboard_url: http://127.0.0.1:3000/d/toolsight-health

  - name: losing every call is one warning
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x180 }
      - { series: 'toolsight_seen_calls_total{job="app", instance="a"}', values: 0+10x180 }
      - { series: 'toolsight_dropped_exchanges_total{reason="store_error", job="app", instance="a"}', values: 0+10x180 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="ToolsightExchangesLost"}', value: 1 }

  - name: a few losses, or a small share, are quiet
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x60 }
      - { series: 'toolsight_seen_calls_total{job="app", instance="a"}', values: 0x39 4x20 }
      - { series: 'toolsight_dropped_exchanges_total{reason="expired", job="app", instance="a"}', values: 0x39 4x20 }
      - { series: 'toolsight_seen_calls_total{job="busy"}', values: 0+1000x60 }
      - { series: 'toolsight_dropped_exchanges_total{reason="expired", job="busy"}', values: 0+2x60 }
      - { series: 'toolsight_last_turn_timestamp_seconds{agent="support", job="busy"}', values: 0+60x60 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 1h
        exp_samples: []

  - name: calls go on and turns stop
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x90 }
      - { series: 'toolsight_seen_calls_total{job="app", instance="a"}', values: 0+10x90 }
      - { series: 'toolsight_last_turn_timestamp_seconds{agent="support", job="app", instance="a"}', values: 0x90 }
    alert_rule_test:
      - { alertname: ToolsightNoTurnsRecorded, eval_time: 74m, exp_alerts: [] }
      - alertname: ToolsightNoTurnsRecorded
        eval_time: 75m
        exp_alerts:
          - exp_labels: { job: app, severity: warning }
            exp_annotations:
              summary: Model calls go on, but no turn is recorded.
              description: >-
                Job app saw 600 model calls in the last hour and recorded no new turn. Check whether the calls fail, and
                whether the app reads their responses.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightnoturnsrecorded
              dashboard_url: http://127.0.0.1:3000/d/toolsight-health

  - name: no turn was ever recorded
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x30 }
      - { series: 'toolsight_seen_calls_total{job="app", instance="a"}', values: 0+10x30 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="ToolsightNoTurnsRecorded"}', value: 1 }

  - name: a few calls with no turn are quiet
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x120 }
      - { series: 'toolsight_seen_calls_total{job="app", instance="a"}', values: 0+0.5x120 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 2h
        exp_samples: []

  - name: labels stop joining, as two replicas both report
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x240 }
      - { series: 'toolsight_unjoined_labels{status="pending", job="app", instance="a"}', values: 100x59 130x180 }
      - { series: 'toolsight_unjoined_labels{status="pending", job="app", instance="b"}', values: 100x59 130x180 }
      - { series: 'toolsight_unjoined_labels{status="ambiguous", job="app", instance="a"}', values: 2x240 }
      - {
          series: 'toolsight_window_outcomes{agent="support", window="1d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 200x240,
        }
    alert_rule_test:
      - { alertname: ToolsightLabelsNotJoining, eval_time: 179m, exp_alerts: [] }
      - alertname: ToolsightLabelsNotJoining
        eval_time: 3h
        exp_alerts:
          - exp_labels: { job: app, severity: warning }
            exp_annotations:
              summary: Corrections arrive but match no turn.
              description: >-
                In 6 hours, 30 more labels in the store of job app found no turn. Most unjoined labels are pending. They
                count in no rate, so recall reads too high. Check the id that the app passes to correct().
              runbook_url: http://127.0.0.1:7117/runbook#toolsightlabelsnotjoining
              dashboard_url: http://127.0.0.1:3000/d/toolsight-health

  - name: old unjoined labels, a few new ones, or a small share are quiet
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x240 }
      - { series: 'toolsight_unjoined_labels{status="pending", job="app", instance="a"}', values: 500x9 509x230 }
      - { series: 'toolsight_unjoined_labels{status="pending", job="busy"}', values: 0x9 40x230 }
      - {
          series: 'toolsight_window_outcomes{agent="support", window="1d", basis="labelled", outcome="not_retrieved", job="busy"}',
          values: 5000x240,
        }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 4h
        exp_samples: []

  - name: labels of turns lost in an outage are part of that outage
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 0x59 1x420 }
      - { series: 'toolsight_unjoined_labels{status="pending", job="app", instance="a"}', values: _x60 0+1x60 60x360 }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 8h
        exp_samples:
          - { labels: '{alertname="ToolsightStoreDown"}', value: 1 }

  - name: corrections stop
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x130 }
      - { series: 'toolsight_window_turns{agent="support", window="1d", job="app", instance="a"}', values: 1000x130 }
      - { series: 'toolsight_window_turns{agent="support", window="1d", job="app", instance="b"}', values: 1000x130 }
      - { series: 'toolsight_window_turns{agent="support", window="7d", job="app", instance="a"}', values: 7000x130 }
      - {
          series: 'toolsight_window_outcomes{agent="support", window="1d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 0x130,
        }
      - {
          series: 'toolsight_window_outcomes{agent="support", window="7d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 250x130,
        }
      - {
          series: 'toolsight_window_outcomes{agent="support", window="7d", basis="labelled", outcome="correct", job="app", instance="a"}',
          values: 30x130,
        }
    alert_rule_test:
      - { alertname: ToolsightCorrectionsStopped, eval_time: 119m, exp_alerts: [] }
      - alertname: ToolsightCorrectionsStopped
        eval_time: 2h
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: An agent's corrections have stopped coming in.
              description: >-
                None of the 1000 turns of agent support in the last day has a label, where the week's rate would give
                40. Only probes can now show a drop in recall. Check the code that calls correct().
              runbook_url: http://127.0.0.1:7117/runbook#toolsightcorrectionsstopped
              dashboard_url: http://127.0.0.1:3000/d/toolsight-health?var-agent=support

  - name: a quiet weekend, an agent that never had labels and one that has some are quiet
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x130 }
      - { series: 'toolsight_window_turns{agent="weekend", window="1d", job="app", instance="a"}', values: 50x130 }
      - { series: 'toolsight_window_turns{agent="weekend", window="7d", job="app", instance="a"}', values: 7000x130 }
      - {
          series: 'toolsight_window_outcomes{agent="weekend", window="1d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 0x130,
        }
      - {
          series: 'toolsight_window_outcomes{agent="weekend", window="7d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 280x130,
        }
      - { series: 'toolsight_window_turns{agent="never", window="1d", job="app", instance="a"}', values: 1000x130 }
      - { series: 'toolsight_window_turns{agent="never", window="7d", job="app", instance="a"}', values: 7000x130 }
      - {
          series: 'toolsight_window_outcomes{agent="never", window="1d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 0x130,
        }
      - {
          series: 'toolsight_window_outcomes{agent="never", window="7d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 0x130,
        }
      - { series: 'toolsight_window_turns{agent="some", window="1d", job="app", instance="a"}', values: 1000x130 }
      - { series: 'toolsight_window_turns{agent="some", window="7d", job="app", instance="a"}', values: 7000x130 }
      - {
          series: 'toolsight_window_outcomes{agent="some", window="1d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 1x130,
        }
      - {
          series: 'toolsight_window_outcomes{agent="some", window="7d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 280x130,
        }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 130m
        exp_samples: []

  - name: corrections that all fail to join have not stopped
    interval: 1m
    input_series:
      - { series: 'toolsight_store_up{job="app", instance="a"}', values: 1x300 }
      - { series: 'toolsight_unjoined_labels{status="pending", job="app", instance="a"}', values: 0+1x300 }
      - { series: 'toolsight_window_turns{agent="support", window="1d", job="app", instance="a"}', values: 1000x300 }
      - { series: 'toolsight_window_turns{agent="support", window="7d", job="app", instance="a"}', values: 7000x300 }
      - {
          series: 'toolsight_window_outcomes{agent="support", window="1d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 5x59 0x240,
        }
      - {
          series: 'toolsight_window_outcomes{agent="support", window="7d", basis="labelled", outcome="not_retrieved", job="app", instance="a"}',
          values: 280x300,
        }
    promql_expr_test:
      - expr: 'count by (alertname, agent) (max_over_time(ALERTS{alertstate="firing"}[1w]))'
        eval_time: 5h
        exp_samples:
          - { labels: '{alertname="ToolsightLabelsNotJoining"}', value: 1 }
