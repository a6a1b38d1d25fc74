# The image's config. Mount your own over /etc/geoberg/geoberg.yaml. Every key is described in docs/config.md.
warehouse: /var/lib/geoberg/warehouse
state_dir: /var/lib/geoberg/state
spill_dir: /var/cache/geoberg
log: {format: json}

# /metrics, /healthz and /readyz. They need no password, and the metrics name the tables.
metrics: {listen: ":9464"}

tables:
  - name: gis.assets
    ingest: {drop: /var/lib/geoberg/drops/assets}
