# After an edit, run `systemctl reload geoberg`. Every key is described in docs/config.md.
warehouse: /var/lib/geoberg/warehouse
state_dir: /var/lib/geoberg/state
spill_dir: /var/cache/geoberg
socket: /run/geoberg/geoberg.sock

# The default is 1GiB, or less under the unit's MemoryMax=.
# memory: 1GiB

# Let the members of a group run jobs through the socket.
# socket_group: geoberg

# Where, besides the drop folders, those jobs may read files.
# folders: [/srv/gis]

# Hear of failed jobs, refused drops, quiet feeds and other trouble.
# notify:
#   webhook: {url: "${WEBHOOK_URL}"}

# Serve Prometheus metrics and probes on a port, as well as on the socket.
# metrics: {listen: "127.0.0.1:9464"}

# Another catalog. ${VARIABLES} come from the file `environment` in this folder.
# catalog:
#   type: rest
#   uri: https://catalog.example.com
#   properties: {token: "${CATALOG_TOKEN}"}

tables:
  - name: gis.assets
    ingest:  {drop: /var/lib/geoberg/drops/assets}
    compact: {schedule: "0 3 * * 0"}
    expire:  {schedule: "0 5 * * 0"}
    audit:   {schedule: "0 6 * * 0"}

  # Weekly compaction, expiry and audit for all other tables of a namespace.
  # - name: gis.*
