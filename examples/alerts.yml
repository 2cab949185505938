# Prometheus' alerting rules for the metrics of `ibis export`.
groups:
  - name: infiniband
    rules:
      - alert: FabricNotRead
        expr: time() - ibis_read_timestamp_seconds > 600 or absent(ibis_read_timestamp_seconds)
        annotations:
          summary: ibis export has read no counters for ten minutes
      - alert: FabricPartlyRead
        expr: ibis_gaps > 0
        for: 10m
        annotations:
          summary: Some nodes or ports do not answer; `ibis counters` names them
      - alert: LinkLost
        expr: ibis_port_active == 0 and ibis_port_active offset 1h == 1
        for: 5m
        annotations:
          summary: "{{ $labels.name }}/{{ $labels.port }} was active an hour ago"
      - alert: SymbolErrors
        expr: >
          (increase(ibis_port_symbol_error_total[15m]) > 0)
          * on (instance, guid, port) group_left (peer_name, peer_port) ibis_port_info
        annotations:
          summary: >
            {{ $labels.name }}/{{ $labels.port }} counts symbol errors on its cable to
            {{ $labels.peer_name }}/{{ $labels.peer_port }}
      - alert: CounterSaturated
        expr: ibis_port_saturated
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.name }}/{{ $labels.port }} counts no more until it is cleared"
