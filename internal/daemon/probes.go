package daemon

import (
	"fmt"
	"net/http"
)

// monitor returns what is served without authentication: the metrics, and the answers for probes.
func (d *daemon) monitor() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", d.metrics.handler)
	// Asking takes the queue's lock, so a stuck daemon does not answer. A table's trouble is none of the daemon's.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok;", d.summary()) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		switch {
		case d.isDraining():
			http.Error(w, "stopping", http.StatusServiceUnavailable)
		case !d.started.Load():
			http.Error(w, "starting", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}
