# For `promtool test rules`.
rule_files:
  - ../../docs/alerts.yml
tests:
  - interval: 1m
    input_series:
      - { series: 'serving{job="zookeeper",instance="a"}', values: "1x4 0x35" }
      - { series: 'serving{job="zookeeper",instance="b"}', values: "1x24 0x15" }
      - { series: 'up{job="zookeeper",instance="c"}', values: "1x24 0x15" }
      - { series: 'looking_count{job="zookeeper",instance="a"}', values: "1x4 2x15 3+1x20" }
      - { series: 'log_disk_size_bytes{job="zookeeper",instance="a"}', values: "1000x40" }
      - { series: 'log_disk_free_bytes{job="zookeeper",instance="a"}', values: "900-5x40" }
      - { series: 'log_disk_size_bytes{job="zookeeper",instance="b"}', values: "1000x40" }
      - { series: 'log_disk_free_bytes{job="zookeeper",instance="b"}', values: "900-1x40" }
    promql_expr_test:
      # One member that has lost its leader once is no alarm.
      - expr: ALERTS{alertstate="firing"}
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="ZooKeeperNoLeader"}', value: 1 }
          - { labels: '{alertname="ZooKeeperMemberDown",instance="c"}', value: 1 }
          - { labels: '{alertname="ZooKeeperFlapping",instance="a"}', value: 1 }
          - { labels: '{alertname="ZooKeeperDiskFilling",instance="a"}', value: 1 }
