# Each alert on a change: when it fires and what it says.
rule_files: [../quality.rules.yml]
evaluation_interval: 30s

tests:
  - name: ToolsightServerVanished fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="server_tools"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="server_tools"}', values: 1x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="server_tools"}', values: 0x20 }
      - { series: 'toolsight_change_events{agent="support", check="server_tools"}', values: 60x20 }
      - { series: 'toolsight_change_trials{agent="support", check="server_tools"}', values: 60x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="server_tools"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="server_tools", basis="all_turns", kind="server", suspect="calendar"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="server_tools"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightServerVanished, eval_time: 30s, exp_alerts: [] }
      - alertname: ToolsightServerVanished
        eval_time: 1m
        exp_alerts:
          - exp_labels: { agent: support, severity: critical }
            exp_annotations:
              summary: A server's tools have left an agent's catalogue.
              description: >-
                For agent support, the share of turns that had the tools of server calendar fell from 100.0% to 0.0%.
                Since 2 Mar 14:30 UTC, 60 of 60 turns lacked half or more of them (basis: all_turns). Check that this
                server is up and that the agent can list its tools.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightservervanished
              dashboard_url: http://127.0.0.1:3000/d/toolsight-tools?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=server_tools&since=1772461800000

  - name: ToolsightSearchingStopped fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="searching"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="searching"}', values: 0.7x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="searching"}', values: 0.02x20 }
      - { series: 'toolsight_change_events{agent="support", check="searching"}', values: 98x20 }
      - { series: 'toolsight_change_trials{agent="support", check="searching"}', values: 100x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="searching"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="searching", basis="all_turns", kind="model", suspect="model-b"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="searching"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightSearchingStopped, eval_time: 30s, exp_alerts: [] }
      - alertname: ToolsightSearchingStopped
        eval_time: 1m
        exp_alerts:
          - exp_labels: { agent: support, severity: critical }
            exp_annotations:
              summary: An agent has all but stopped searching for tools.
              description: >-
                For agent support, the share of turns that search for a tool fell from 70.0% to 2.0%. Since 2 Mar 14:30
                UTC, 98 of 100 turns made no search (basis: all_turns). Worst model: model-b. Check that requests still
                carry the search tool, then the prompt and model.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightsearchingstopped
              dashboard_url: http://127.0.0.1:3000/d/toolsight-overview?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=searching&since=1772461800000

  - name: ToolsightRecallDrop fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="retrieval_recall"}', values: 0.97x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="retrieval_recall"}', values: 0.912x20 }
      - { series: 'toolsight_change_events{agent="support", check="retrieval_recall"}', values: 35x20 }
      - { series: 'toolsight_change_trials{agent="support", check="retrieval_recall"}', values: 400x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="retrieval_recall"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="retrieval_recall", basis="assumed", kind="tool", suspect="create_event"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="retrieval_recall"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightRecallDrop, eval_time: 30s, exp_alerts: [] }
      - alertname: ToolsightRecallDrop
        eval_time: 1m
        exp_alerts:
          - exp_labels: { agent: support, severity: critical }
            exp_annotations:
              summary: Tool search finds the right tool less often than it did.
              description: >-
                For agent support, retrieval recall fell from 97.0% to 91.2%. Since 2 Mar 14:30 UTC, 35 of 400 needed
                tools were not found (basis: assumed, which counts unreported failures as successes). Worst tool:
                create_event. Check what changed in tool names, descriptions or the search.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightrecalldrop
              dashboard_url: http://127.0.0.1:3000/d/toolsight-overview?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=retrieval_recall&since=1772461800000

  - name: ToolsightSelectionAccuracyDrop fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="selection_accuracy"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="selection_accuracy"}', values: 0.95x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="selection_accuracy"}', values: 0.7x20 }
      - { series: 'toolsight_change_events{agent="support", check="selection_accuracy"}', values: 30x20 }
      - { series: 'toolsight_change_trials{agent="support", check="selection_accuracy"}', values: 100x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="selection_accuracy"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="selection_accuracy", basis="probe", kind="tool", suspect="send_email"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="selection_accuracy"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightSelectionAccuracyDrop, eval_time: 30s, exp_alerts: [] }
      - alertname: ToolsightSelectionAccuracyDrop
        eval_time: 1m
        exp_alerts:
          - exp_labels: { agent: support, severity: critical }
            exp_annotations:
              summary: The model passes over the right tool more often than it did.
              description: >-
                For agent support, selection accuracy fell from 95.0% to 70.0%. Since 2 Mar 14:30 UTC, 30 of 100 needed
                tools were offered and not called (basis: probe). Worst tool: send_email. Check what changed in the
                prompt or model, and what is called in its place.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightselectionaccuracydrop
              dashboard_url: http://127.0.0.1:3000/d/toolsight-overview?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=selection_accuracy&since=1772461800000

  - name: ToolsightToolCollapse fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="tool_recall"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="tool_recall"}', values: 0.94x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="tool_recall"}', values: 0.6x20 }
      - { series: 'toolsight_change_events{agent="support", check="tool_recall"}', values: 20x20 }
      - { series: 'toolsight_change_trials{agent="support", check="tool_recall"}', values: 50x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="tool_recall"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="tool_recall", basis="assumed", kind="tool", suspect="refund"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="tool_recall"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightToolCollapse, eval_time: 30s, exp_alerts: [] }
      - alertname: ToolsightToolCollapse
        eval_time: 1m
        exp_alerts:
          - exp_labels: { agent: support, severity: critical }
            exp_annotations:
              summary: One tool is found or picked far less often than it was.
              description: >-
                For agent support, retrieval recall of tool refund fell from 94.0% to 60.0%. Since 2 Mar 14:30 UTC, 20
                of 50 needs for it failed (basis: assumed, which counts unreported failures as successes). Check its
                name and description, and any new tool that resembles it.
              runbook_url: http://127.0.0.1:7117/runbook#toolsighttoolcollapse
              dashboard_url: http://127.0.0.1:3000/d/toolsight-tools?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=tool_recall&since=1772461800000

  - name: ToolsightLookalikeSurge fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="lookalikes"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="lookalikes"}', values: 0.1x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="lookalikes"}', values: 0.3x20 }
      - { series: 'toolsight_change_events{agent="support", check="lookalikes"}', values: 90x20 }
      - { series: 'toolsight_change_trials{agent="support", check="lookalikes"}', values: 300x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="lookalikes"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="lookalikes", basis="assumed", kind="tool", suspect="book_meeting"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="lookalikes"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightLookalikeSurge, eval_time: 14m30s, exp_alerts: [] }
      - alertname: ToolsightLookalikeSurge
        eval_time: 15m
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: Searches rank a look-alike above the right tool more often.
              description: >-
                For agent support, the share of searching turns with a look-alike ranked first rose from 10.0% to 30.0%.
                Since 2 Mar 14:30 UTC, 90 of 300 turns had one (basis: assumed, which counts unreported failures as
                successes). Worst look-alike: book_meeting. Narrow its name and description.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightlookalikesurge
              dashboard_url: http://127.0.0.1:3000/d/toolsight-tools?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=lookalikes&since=1772461800000

  - name: ToolsightNeedlessTools fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="no_tool_requests"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="no_tool_requests"}', values: 0.01x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="no_tool_requests"}', values: 0.08x20 }
      - { series: 'toolsight_change_events{agent="support", check="no_tool_requests"}', values: 24x20 }
      - { series: 'toolsight_change_trials{agent="support", check="no_tool_requests"}', values: 300x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="no_tool_requests"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="no_tool_requests", basis="assumed", kind="tool", suspect="web_lookup"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="no_tool_requests"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightNeedlessTools, eval_time: 14m30s, exp_alerts: [] }
      - alertname: ToolsightNeedlessTools
        eval_time: 15m
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: Tools are pulled into more requests that need none.
              description: >-
                For agent support, the share of turns that needed no tool, yet found or called one, rose from 1.0% to
                8.0%. Since 2 Mar 14:30 UTC, 24 of 300 turns did so (basis: assumed, which counts unreported failures as
                successes). Worst tool: web_lookup. Narrow its description, and check what the prompt says about using
                tools.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightneedlesstools
              dashboard_url: http://127.0.0.1:3000/d/toolsight-overview?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=no_tool_requests&since=1772461800000

  - name: ToolsightAbandonedTurnsRising fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="abandoned_turns"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="abandoned_turns"}', values: 0.05x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="abandoned_turns"}', values: 0.25x20 }
      - { series: 'toolsight_change_events{agent="support", check="abandoned_turns"}', values: 50x20 }
      - { series: 'toolsight_change_trials{agent="support", check="abandoned_turns"}', values: 200x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="abandoned_turns"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="abandoned_turns", basis="all_turns", kind="model", suspect="model-b"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="abandoned_turns"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightAbandonedTurnsRising, eval_time: 14m30s, exp_alerts: [] }
      - alertname: ToolsightAbandonedTurnsRising
        eval_time: 15m
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: More turns search for a tool and then call none.
              description: >-
                For agent support, the share of searching turns that end with no call rose from 5.0% to 25.0%. Since 2
                Mar 14:30 UTC, 50 of 200 turns ended so (basis: all_turns). Worst model: model-b. Read some of these
                turns to see what was wanted.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightabandonedturnsrising
              dashboard_url: http://127.0.0.1:3000/d/toolsight-overview?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=abandoned_turns&since=1772461800000

  - name: ToolsightEmptySearchesRising fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="empty_searches"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="empty_searches"}', values: 0.02x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="empty_searches"}', values: 0.2x20 }
      - { series: 'toolsight_change_events{agent="support", check="empty_searches"}', values: 40x20 }
      - { series: 'toolsight_change_trials{agent="support", check="empty_searches"}', values: 200x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="empty_searches"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="empty_searches", basis="all_turns", kind="model", suspect="model-b"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="empty_searches"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightEmptySearchesRising, eval_time: 14m30s, exp_alerts: [] }
      - alertname: ToolsightEmptySearchesRising
        eval_time: 15m
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: More tool searches find nothing.
              description: >-
                For agent support, the share of searching turns with an empty search rose from 2.0% to 20.0%. Since 2
                Mar 14:30 UTC, 40 of 200 turns had one (basis: all_turns). Worst model: model-b. Check the search index,
                and how the model words its queries.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightemptysearchesrising
              dashboard_url: http://127.0.0.1:3000/d/toolsight-overview?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=empty_searches&since=1772461800000

  - name: ToolsightFailedSearchesRising fires after its wait, and not on thin evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="failed_searches"}', values: 1x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="failed_searches"}', values: 0.01x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="failed_searches"}', values: 0.5x20 }
      - { series: 'toolsight_change_events{agent="support", check="failed_searches"}', values: 100x20 }
      - { series: 'toolsight_change_trials{agent="support", check="failed_searches"}', values: 200x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="failed_searches"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="failed_searches", basis="all_turns", kind="model", suspect="model-b"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="thin", check="failed_searches"}', values: 0.99x20 }
    alert_rule_test:
      - { alertname: ToolsightFailedSearchesRising, eval_time: 14m30s, exp_alerts: [] }
      - alertname: ToolsightFailedSearchesRising
        eval_time: 15m
        exp_alerts:
          - exp_labels: { agent: support, severity: warning }
            exp_annotations:
              summary: More tool searches end in an error.
              description: >-
                For agent support, the share of searching turns with a failed search rose from 1.0% to 50.0%. Since 2
                Mar 14:30 UTC, 100 of 200 turns had one (basis: all_turns). Worst model: model-b. Check the search back
                end or the provider's status.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightfailedsearchesrising
              dashboard_url: http://127.0.0.1:3000/d/toolsight-overview?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=failed_searches&since=1772461800000

  - name: a collapse is described by the check with more evidence
    interval: 1m
    input_series:
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="tool_recall"}', values: 0.6x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="tool_recall"}', values: 0.9x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="tool_recall"}', values: 0.8x20 }
      - { series: 'toolsight_change_events{agent="support", check="tool_recall"}', values: 4x20 }
      - { series: 'toolsight_change_trials{agent="support", check="tool_recall"}', values: 20x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="tool_recall"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="tool_recall", basis="assumed", kind="tool", suspect="refund"}',
          values: 1x20,
        }
      - { series: 'toolsight_change_evidence_ratio{agent="support", check="tool_selection"}', values: 2x20 }
      - { series: 'toolsight_change_before_ratio{agent="support", check="tool_selection"}', values: 0.98x20 }
      - { series: 'toolsight_change_after_ratio{agent="support", check="tool_selection"}', values: 0.5x20 }
      - { series: 'toolsight_change_events{agent="support", check="tool_selection"}', values: 15x20 }
      - { series: 'toolsight_change_trials{agent="support", check="tool_selection"}', values: 30x20 }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="tool_selection"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="tool_selection", basis="assumed", kind="tool", suspect="cancel"}',
          values: 1x20,
        }
    alert_rule_test:
      - alertname: ToolsightToolCollapse
        eval_time: 1m
        exp_alerts:
          - exp_labels: { agent: support, severity: critical }
            exp_annotations:
              summary: One tool is found or picked far less often than it was.
              description: >-
                For agent support, selection accuracy of tool cancel fell from 98.0% to 50.0%. Since 2 Mar 14:30 UTC, 15
                of 30 needs for it failed (basis: assumed, which counts unreported failures as successes). Check its
                name and description, and any new tool that resembles it.
              runbook_url: http://127.0.0.1:7117/runbook#toolsighttoolcollapse
              dashboard_url: http://127.0.0.1:3000/d/toolsight-tools?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=tool_selection&since=1772461800000

  - name: two replicas give one alert, with the figures of one of them
    interval: 1m
    input_series:
      - {
          series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall", job="app", instance="a"}',
          values: 1.1x20,
        }
      - {
          series: 'toolsight_change_before_ratio{agent="support", check="retrieval_recall", job="app", instance="a"}',
          values: 0.91x20,
        }
      - {
          series: 'toolsight_change_after_ratio{agent="support", check="retrieval_recall", job="app", instance="a"}',
          values: 0.78x20,
        }
      - {
          series: 'toolsight_change_events{agent="support", check="retrieval_recall", job="app", instance="a"}',
          values: 44x20,
        }
      - {
          series: 'toolsight_change_trials{agent="support", check="retrieval_recall", job="app", instance="a"}',
          values: 199x20,
        }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="retrieval_recall", job="app", instance="a"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="retrieval_recall", basis="assumed", kind="tool", suspect="cancel", job="app", instance="a"}',
          values: 1x20,
        }
      - {
          series: 'toolsight_change_evidence_ratio{agent="support", check="retrieval_recall", job="app", instance="b"}',
          values: 1.2x20,
        }
      - {
          series: 'toolsight_change_before_ratio{agent="support", check="retrieval_recall", job="app", instance="b"}',
          values: 0.9x20,
        }
      - {
          series: 'toolsight_change_after_ratio{agent="support", check="retrieval_recall", job="app", instance="b"}',
          values: 0.75x20,
        }
      - {
          series: 'toolsight_change_events{agent="support", check="retrieval_recall", job="app", instance="b"}',
          values: 50x20,
        }
      - {
          series: 'toolsight_change_trials{agent="support", check="retrieval_recall", job="app", instance="b"}',
          values: 200x20,
        }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="support", check="retrieval_recall", job="app", instance="b"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="support", check="retrieval_recall", basis="probe", kind="tool", suspect="refund", job="app", instance="b"}',
          values: 1x20,
        }
    alert_rule_test:
      - alertname: ToolsightRecallDrop
        eval_time: 1m
        exp_alerts:
          - exp_labels: { agent: support, severity: critical }
            exp_annotations:
              summary: Tool search finds the right tool less often than it did.
              description: >-
                For agent support, retrieval recall fell from 90.0% to 75.0%. Since 2 Mar 14:30 UTC, 50 of 200 needed
                tools were not found (basis: probe). Worst tool: refund. Check what changed in tool names, descriptions
                or the search.
              runbook_url: http://127.0.0.1:7117/runbook#toolsightrecalldrop
              dashboard_url: http://127.0.0.1:3000/d/toolsight-overview?var-agent=support
              page_url: http://127.0.0.1:7117/ui/changes?agent=support&check=retrieval_recall&since=1772461800000

  - name: an odd name is quoted, and external labels move the links
    interval: 1m
    external_labels:
      toolsight_runbook: https://wiki.example/alerts
      toolsight_grafana: https://grafana.example
      toolsight_page: https://app.example/toolsight/ui
    input_series:
      - {
          series: 'toolsight_change_evidence_ratio{agent="a \"b\" \\ `c` {{d}} %s & é", check="retrieval_recall"}',
          values: 1x20,
        }
      - {
          series: 'toolsight_change_before_ratio{agent="a \"b\" \\ `c` {{d}} %s & é", check="retrieval_recall"}',
          values: 0.9x20,
        }
      - {
          series: 'toolsight_change_after_ratio{agent="a \"b\" \\ `c` {{d}} %s & é", check="retrieval_recall"}',
          values: 0.75x20,
        }
      - {
          series: 'toolsight_change_events{agent="a \"b\" \\ `c` {{d}} %s & é", check="retrieval_recall"}',
          values: 50x20,
        }
      - {
          series: 'toolsight_change_trials{agent="a \"b\" \\ `c` {{d}} %s & é", check="retrieval_recall"}',
          values: 200x20,
        }
      - {
          series: 'toolsight_change_start_timestamp_seconds{agent="a \"b\" \\ `c` {{d}} %s & é", check="retrieval_recall"}',
          values: 1772461800x20,
        }
      - {
          series: 'toolsight_change_info{agent="a \"b\" \\ `c` {{d}} %s & é", check="retrieval_recall", basis="probe", kind="tool", suspect="refund"}',
          values: 1x20,
        }
    alert_rule_test:
      - alertname: ToolsightRecallDrop
        eval_time: 1m
        exp_alerts:
          - exp_labels: { agent: "a \"b\" \\ `c` {{d}} %s & é", severity: critical }
            exp_annotations:
              summary: Tool search finds the right tool less often than it did.
              description: >-
                For agent a "b" \ `c` {{d}} %s & é, retrieval recall fell from 90.0% to 75.0%. Since 2 Mar 14:30 UTC, 50
                of 200 needed tools were not found (basis: probe). Worst tool: refund. Check what changed in tool names,
                descriptions or the search.
              runbook_url: https://wiki.example/alerts#toolsightrecalldrop
              page_url: https://app.example/toolsight/ui/changes?agent=a+%22b%22+%5C+%60c%60+%7B%7Bd%7D%7D+%25s+%26+%C3%A9&check=retrieval_recall&since=1772461800000
              dashboard_url: https://grafana.example/d/toolsight-overview?var-agent=a+%22b%22+%5C+%60c%60+%7B%7Bd%7D%7D+%25s+%26+%C3%A9
