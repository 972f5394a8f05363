"""The files of a run's result."""

STORED_TABLES = ("ports", "timeline", "latency", "ranks")
# Not every release wrote these.
OPTIONAL_TABLES = {
    "undelivered": "job class age_ns messages",
    "by_creation": "job class start_ns end_ns messages undelivered latency_mean_ns "
    "latency_bound_mean_ns network_latency_mean_ns misrouted",
    "by_size": "job up_to_bytes mean_bytes messages undelivered latency_min_ns latency_mean_ns "
    "latency_p50_ns latency_p90_ns latency_p99_ns latency_max_ns latency_bound_mean_ns",
    "counters": "counter class start_ns end_ns count",
    "streams": "job stream source destination intervals interval_mean_ms interval_std_ms",
    "gauges": "gauge node port start_ns end_ns mean",
    "stalls": "node port class start_ns end_ns packets green yellow red",
    "links": "node port job class packets bytes share backlogged backlogged_bytes",
    "queues": "node port start_ns end_ns mean_bytes",
    "delays": "job class messages nic_ns switches_ns wire_ns",
    "hops": "job packet source destination node port peer lane arrived_ns departed_ns tail_ns "
    "waited_ns cable_ns attempt",
}
TABLES = ("classes", "jobs", "switches", *STORED_TABLES, *OPTIONAL_TABLES)
RESULT_FILES = ("summary.json", "report.html", "hops.json", *(f"{name}.csv" for name in TABLES))
