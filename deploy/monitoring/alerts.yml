# Prometheus alert rules. /actuator/runtime on the instance gives each finding's evidence and remedy.
groups:
  - name: coppice
    rules:
      - alert: CoppiceServiceOutOfRestarts
        expr: coppice_findings{type="service_out_of_restarts"} > 0
        labels: {severity: critical}
        annotations:
          summary: A supervised service on {{ $labels.instance }} has failed for good.
      - alert: CoppiceFinding
        expr: coppice_findings{type!="service_out_of_restarts"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has had the finding {{ $labels.type }} for five minutes."
      - alert: CoppiceTimeouts
        expr: >-
          sum by (job, kind, name) (rate(coppice_profile_ended_total{outcome="timed_out"}[5m]))
          / sum by (job, kind, name) (rate(coppice_profile_ended_total[5m])) > 0.05
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.name }} in {{ $labels.job }} time out."
      - alert: CoppiceRefusals
        expr: >-
          sum by (job, kind, name) (rate(coppice_profile_ended_total{outcome="refused"}[5m]))
          / sum by (job, kind, name) (rate(coppice_profile_ended_total[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.name }} in {{ $labels.job }} are shed or refused."
      - alert: CoppiceTimeGoesToAGate
        expr: >-
          sum by (job, name, subject) (rate(coppice_profile_time_seconds_total{wait=~"limit|pool|connection|cpu"}[5m]))
          / on (job, name) group_left
          sum by (job, name) (rate(coppice_profile_duration_seconds_sum{kind=~"request|rpc"}[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} in {{ $labels.job }} spends most of its time waiting for {{ $labels.subject }}."
      - alert: CoppiceSaturated
        expr: avg_over_time(coppice_saturation[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Work keeps waiting or being refused at a gate on {{ $labels.instance }}.
      - alert: CoppiceNearTaskBound
        expr: coppice_tasks_live / coppice_tasks_max > 0.8
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} will soon refuse new root tasks."
      - alert: CoppiceWorkersBehind
        expr: avg_over_time(coppice_scheduler_delay_seconds[5m]) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Tasks on {{ $labels.instance }} wait more than 50 ms for a worker.
      - alert: CoppiceUnjoinedFailures
        expr: increase(coppice_tasks_unjoined_failures_total[10m]) > 0
        labels: {severity: info}
        annotations:
          summary: A task on {{ $labels.instance }} failed and nobody joined it. The log has its path.
