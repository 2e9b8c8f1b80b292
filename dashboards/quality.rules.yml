# Explained in docs/alerts.md. Needs Prometheus 2.42 or later. The order of the rules in a group matters.
# Generated from dashboards/src/alerts.ts by: npm run generate
groups:
  - name: toolsight-pages
    interval: 30s
    rules:
      - alert: ToolsightServerVanished
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="server_tools"}) >= 1
            unless on (agent) max_over_time(ALERTS{alertstate="firing", alertname=~"ToolsightSearchingStopped|ToolsightRecallDrop|ToolsightSelectionAccuracyDrop|ToolsightToolCollapse"}[1h])
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="server_tools"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightServerVanished"}
          )
        for: 1m
        keep_firing_for: 30m
        labels:
          severity: critical
        annotations:
          summary: A server's tools have left an agent's catalogue.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="server_tools"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, the share of turns that had the tools of server {{ $suspect }} fell from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} turns lacked half or more of them (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Check that this server is up and that the agent can list its tools.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightservervanished'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-tools{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="server_tools"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - alert: ToolsightSearchingStopped
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="searching"}) >= 1
            unless on (agent) max_over_time(ALERTS{alertstate="firing", alertname=~"ToolsightServerVanished|ToolsightRecallDrop|ToolsightSelectionAccuracyDrop|ToolsightToolCollapse"}[1h])
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="searching"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightSearchingStopped"}
          )
        for: 1m
        keep_firing_for: 30m
        labels:
          severity: critical
        annotations:
          summary: An agent has all but stopped searching for tools.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="searching"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, the share of turns that search for a tool fell from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} turns made no search (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Worst model: {{ $suspect }}. Check that requests still carry the search tool, then the prompt and model.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightsearchingstopped'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-overview{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="searching"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - alert: ToolsightRecallDrop
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="retrieval_recall"}) >= 1
            unless on (agent) max_over_time(ALERTS{alertstate="firing", alertname=~"ToolsightServerVanished|ToolsightSearchingStopped|ToolsightSelectionAccuracyDrop|ToolsightToolCollapse"}[1h])
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="retrieval_recall"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightRecallDrop"}
          )
        for: 1m
        keep_firing_for: 30m
        labels:
          severity: critical
        annotations:
          summary: Tool search finds the right tool less often than it did.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="retrieval_recall"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, retrieval recall fell from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} needed tools were not found (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Worst tool: {{ $suspect }}. Check what changed in tool names, descriptions or the search.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightrecalldrop'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-overview{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="retrieval_recall"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - alert: ToolsightSelectionAccuracyDrop
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="selection_accuracy"}) >= 1
            unless on (agent) max_over_time(ALERTS{alertstate="firing", alertname=~"ToolsightServerVanished|ToolsightSearchingStopped|ToolsightRecallDrop|ToolsightToolCollapse"}[1h])
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="selection_accuracy"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightSelectionAccuracyDrop"}
          )
        for: 1m
        keep_firing_for: 30m
        labels:
          severity: critical
        annotations:
          summary: The model passes over the right tool more often than it did.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="selection_accuracy"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, selection accuracy fell from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} needed tools were offered and not called (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Worst tool: {{ $suspect }}. Check what changed in the prompt or model, and what is called in its place.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightselectionaccuracydrop'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-overview{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="selection_accuracy"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - alert: ToolsightToolCollapse
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check=~"tool_recall|tool_selection"}) >= 1
            unless on (agent) max_over_time(ALERTS{alertstate="firing", alertname=~"ToolsightServerVanished|ToolsightSearchingStopped|ToolsightRecallDrop|ToolsightSelectionAccuracyDrop"}[1h])
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check=~"tool_recall|tool_selection"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightToolCollapse"}
          )
        for: 1m
        keep_firing_for: 30m
        labels:
          severity: critical
        annotations:
          summary: One tool is found or picked far less often than it was.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check=~"tool_recall|tool_selection"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, {{ if eq $top.Labels.check "tool_recall" }}retrieval recall{{ else }}selection accuracy{{ end }} of tool {{ $suspect }} fell from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} needs for it failed (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Check its name and description, and any new tool that resembles it.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsighttoolcollapse'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-tools{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check=~"tool_recall|tool_selection"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
  - name: toolsight-warnings
    interval: 1m
    rules:
      - alert: ToolsightLookalikeSurge
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="lookalikes"}) >= 1
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="lookalikes"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightLookalikeSurge"}
          )
        for: 15m
        keep_firing_for: 30m
        labels:
          severity: warning
        annotations:
          summary: Searches rank a look-alike above the right tool more often.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="lookalikes"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, the share of searching turns with a look-alike ranked first rose from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} turns had one (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Worst look-alike: {{ $suspect }}. Narrow its name and description.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightlookalikesurge'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-tools{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="lookalikes"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - alert: ToolsightNeedlessTools
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="no_tool_requests"}) >= 1
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="no_tool_requests"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightNeedlessTools"}
          )
        for: 15m
        keep_firing_for: 30m
        labels:
          severity: warning
        annotations:
          summary: Tools are pulled into more requests that need none.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="no_tool_requests"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, the share of turns that needed no tool, yet found or called one, rose from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} turns did so (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Worst tool: {{ $suspect }}. Narrow its description, and check what the prompt says about using tools.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightneedlesstools'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-overview{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="no_tool_requests"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - alert: ToolsightAbandonedTurnsRising
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="abandoned_turns"}) >= 1
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="abandoned_turns"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightAbandonedTurnsRising"}
          )
        for: 15m
        keep_firing_for: 30m
        labels:
          severity: warning
        annotations:
          summary: More turns search for a tool and then call none.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="abandoned_turns"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, the share of searching turns that end with no call rose from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} turns ended so (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Worst model: {{ $suspect }}. Read some of these turns to see what was wanted.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightabandonedturnsrising'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-overview{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="abandoned_turns"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - alert: ToolsightEmptySearchesRising
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="empty_searches"}) >= 1
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="empty_searches"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightEmptySearchesRising"}
          )
        for: 15m
        keep_firing_for: 30m
        labels:
          severity: warning
        annotations:
          summary: More tool searches find nothing.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="empty_searches"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, the share of searching turns with an empty search rose from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} turns had one (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Worst model: {{ $suspect }}. Check the search index, and how the model words its queries.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightemptysearchesrising'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-overview{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="empty_searches"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - alert: ToolsightFailedSearchesRising
        expr: |-
          (
            max by (agent) (toolsight_change_evidence_ratio{check="failed_searches"}) >= 1
          ) or (
            max by (agent) (toolsight_change_evidence_ratio{check="failed_searches"}) >= 0.5
            and on (agent) ALERTS{alertstate="firing", alertname="ToolsightFailedSearchesRising"}
          )
        for: 15m
        keep_firing_for: 30m
        labels:
          severity: warning
        annotations:
          summary: More tool searches end in an error.
          description: |-
            {{- $top := printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="failed_searches"})` $labels.agent | query | first -}}
            {{- $of := printf `{agent=%q, check=%q, job=%q, instance=%q}` $labels.agent $top.Labels.check $top.Labels.job $top.Labels.instance -}}
            {{- $before := printf `100 * toolsight_change_before_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $after := printf `100 * toolsight_change_after_ratio%s` $of | query | first | value | printf "%.1f%%" -}}
            {{- $events := printf `toolsight_change_events%s` $of | query | first | value | printf "%.0f" -}}
            {{- $trials := printf `toolsight_change_trials%s` $of | query | first | value | printf "%.0f" -}}
            {{- $since := printf `toolsight_change_start_timestamp_seconds%s` $of | query | first | value | toTime -}}
            {{- $info := printf `toolsight_change_info%s` $of | query | first -}}
            {{- $suspect := $info.Labels.suspect -}}
            For agent {{ $labels.agent }}, the share of searching turns with a failed search rose from {{ $before }} to {{ $after }}. Since {{ $since.Format "2 Jan 15:04 MST" }}, {{ $events }} of {{ $trials }} turns had one (basis: {{ $info.Labels.basis }}{{ if eq $info.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). Worst model: {{ $suspect }}. Check the search back end or the provider's status.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightfailedsearchesrising'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-overview{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}/changes?agent={{ urlquery $labels.agent }}{{ with printf `topk(1, toolsight_change_evidence_ratio{agent=%q, check="failed_searches"})` $labels.agent | query | first }}&check={{ .Labels.check }}{{ range printf `1000 * max(toolsight_change_start_timestamp_seconds{agent=%q, check=%q})` $labels.agent .Labels.check | query }}&since={{ printf "%.0f" .Value }}{{ end }}{{ end }}'
      - record: global:toolsight_retrieval_recall_floor:ratio
        expr: vector(0.8)
      - record: agent_basis:toolsight_retrieval_recall_high_ratio:max1d
        expr: |-
          (
            max by (agent, basis) (toolsight_retrieval_recall_high_ratio{window="1d", basis="probe"})
            and max by (agent, basis) (toolsight_retrieval_recall_denominator{window="1d", basis="probe"}) >= 50
          ) or on (agent) (
            max by (agent, basis) (toolsight_retrieval_recall_high_ratio{window="1d", basis="estimated"})
            and on (agent) max by (agent) (toolsight_audit_sample{window="1d", rate="retrieval_recall"}) >= 50
          ) or on (agent) (
            max by (agent, basis) (toolsight_retrieval_recall_high_ratio{window="1d", basis="assumed"})
            and max by (agent, basis) (toolsight_retrieval_recall_denominator{window="1d", basis="assumed"}) >= 50
          )
      - alert: ToolsightRecallUnderFloor
        expr: max by (agent) (agent_basis:toolsight_retrieval_recall_high_ratio:max1d) < scalar(global:toolsight_retrieval_recall_floor:ratio)
        for: 30m
        keep_firing_for: 2h
        labels:
          severity: warning
        annotations:
          summary: Retrieval recall is under its floor, even at best.
          description: |-
            {{- $best := printf `100 * agent_basis:toolsight_retrieval_recall_high_ratio:max1d{agent=%q}` $labels.agent | query | first -}}
            {{- $floor := `100 * global:toolsight_retrieval_recall_floor:ratio` | query | first | value | printf "%.1f%%" -}}
            {{- $day := printf `100 * max(toolsight_retrieval_recall_ratio{agent=%q, basis=%q, window="1d"})` $labels.agent $best.Labels.basis | query | first | value | printf "%.1f%%" -}}
            {{- $week := printf `100 * max(toolsight_retrieval_recall_ratio{agent=%q, basis=%q, window="7d"})` $labels.agent $best.Labels.basis | query | first | value | printf "%.1f%%" -}}
            {{- $needs := printf `max(toolsight_retrieval_recall_denominator{agent=%q, basis=%q, window="1d"})` $labels.agent $best.Labels.basis | query | first | value | printf "%.0f" -}}
            {{- $of := printf `{agent=%q, window="1d", basis="assumed", rate="retrieval_recall", tool!="other"}` $labels.agent -}}
            {{- $worst := printf `topk(1, toolsight_tool_rate_denominator%s - toolsight_tool_rate_numerator%s > 0)` $of $of | query -}}
            For agent {{ $labels.agent }}, retrieval recall is {{ $day }} over the last day, against {{ $week }} over the week. With {{ $needs }} needs it is at best {{ $best | value | printf "%.1f%%" }}, under the floor of {{ $floor }} (basis: {{ $best.Labels.basis }}{{ if eq $best.Labels.basis "assumed" }}, which counts unreported failures as successes{{ end }}). {{ range $worst }}Worst tool in real traffic: {{ .Labels.tool }}. {{ end }}Mend the names and descriptions of the most missed tools.
          runbook_url: '{{ or $externalLabels.toolsight_runbook "http://127.0.0.1:7117/runbook" }}#toolsightrecallunderfloor'
          dashboard_url: '{{ or $externalLabels.toolsight_grafana "http://127.0.0.1:3000" }}/d/toolsight-tools{{ with $labels.agent }}?var-agent={{ urlquery . }}{{ end }}'
          page_url: '{{ or $externalLabels.toolsight_page "http://127.0.0.1:7117/ui" }}?agent={{ urlquery $labels.agent }}'
