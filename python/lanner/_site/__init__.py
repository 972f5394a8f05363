"""A site's own files: fabric dumps, forwarding tables and QoS settings."""
