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
      - alert: CoppiceSaturated
        expr: avg_over_time(coppice_saturation[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Work keeps waiting at a bound on {{ $labels.instance }}.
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
