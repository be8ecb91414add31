# Example Prometheus alerts. They take each scrape job to be one ensemble.
groups:
  - name: zabscope
    rules:
      - alert: ZooKeeperNoLeader
        # Where Java members may lead, this still holds: a follower serves only under a leader.
        expr: max by (job) (serving) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "No member of {{ $labels.job }} has a leader. Run zabscope doctor."

      - alert: ZooKeeperMemberDown
        expr: up{job="zookeeper"} == 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: ZooKeeperFlapping
        expr: increase(looking_count[10m]) > 4
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps starting elections. Check fsynctime and syncLimit."

      - alert: ZooKeeperDiskFilling
        # A server stops when it cannot write.
        expr: |
          log_disk_free_bytes / log_disk_size_bytes < 0.1
          or data_disk_free_bytes / data_disk_size_bytes < 0.1
          or predict_linear(log_disk_free_bytes[1h], 4 * 3600) < 0
          or predict_linear(data_disk_free_bytes[1h], 4 * 3600) < 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A disk of {{ $labels.instance }} is nearly full, or will be in 4 hours."
