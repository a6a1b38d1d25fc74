package notify

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAWebhooksFailuresTellNoSecret(t *testing.T) {
	answers := http.NewServeMux()
	answers.Handle("/moved/", http.RedirectHandler("/elsewhere", http.StatusFound))
	answers.HandleFunc("/elsewhere", func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	answers.HandleFunc("/broken/", func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.Path, http.StatusBadGateway) })
	answers.HandleFunc("/echo/", func(w http.ResponseWriter, r *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprintf(connection, "POST %s HTTP/1.1\r\n\r\n", r.URL.Path)
		connection.Close()
	})
	answers.HandleFunc("/silent/", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	server, gone := httptest.NewServer(answers), httptest.NewServer(answers)
	defer server.Close()
	gone.Close()
	for address, want := range map[string]string{
		server.URL + "/moved": "302", server.URL + "/broken": "502", server.URL + "/echo": "malformed", server.URL + "/silent": "deadline", gone.URL: "refused",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		err := Settings{Webhook: &Webhook{URL: address + "/s3cret"}}.Sender("webhook")(ctx, []byte("{}"))
		cancel()
		require.ErrorContains(t, err, want)
		require.NotRegexp(t, `s3cret|127\.0`, err.Error())
	}
	unknown := &url.Error{Op: "Post", URL: "https://s3cret.example/a", Err: &net.DNSError{Name: "s3cret.example", Err: "no such host"}}
	require.EqualError(t, withoutAddress(unknown, &url.URL{Host: "s3cret.example"}), "lookup the host: no such host")
}

func TestACommandGetsTheEventAsInputAndDiesWithItsChildren(t *testing.T) {
	dir := t.TempDir()
	run := func(ctx context.Context, script string) error {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "hook"), []byte(script), 0o600))
		return Settings{Command: []string{"sh", "hook", "a b; c"}, Dir: dir}.Sender("command")(ctx, []byte("$(touch bad)"))
	}
	require.NoError(t, run(t.Context(), `{ echo "$1"; cat; } > got`))
	got, err := os.ReadFile(filepath.Join(dir, "got"))
	require.NoError(t, err)
	require.Equal(t, "a b; c\n$(touch bad)", string(got))

	err = run(t.Context(), `yes | head -c 1000000 >&2; echo no mail >&2; exit 3`)
	require.ErrorContains(t, err, "exit status 3")
	require.True(t, strings.HasSuffix(err.Error(), "no mail") && len(err.Error()) < 2000)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, run(ctx, `(sleep 1; touch late) & wait`), context.DeadlineExceeded)
	time.Sleep(1200 * time.Millisecond)
	require.NoFileExists(t, filepath.Join(dir, "late"))
}

func TestACommandsComplaintTellsNoSecretOfTheWebhook(t *testing.T) {
	settings := Settings{
		Webhook: &Webhook{URL: "http://127.0.0.1/s3cret", Headers: map[string]string{"Authorization": "Bearer t0ken"}},
		Command: []string{"sh", "-c", "echo http://127.0.0.1/s3cret refuses t0ken >&2; exit 1"},
	}
	require.EqualError(t, settings.Sender("command")(t.Context(), nil), "exit status 1: (secret) refuses (secret)")
}
