// Package rest sends the requests of Iceberg's REST protocol: it fetches the server's
// configuration, authenticates and signs. It repeats no request that the server may have acted on.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"golang.org/x/oauth2"

	"github.com/geoberg/geoberg/internal/transport"
)

// Client is safe for concurrent use. It holds no lock, so a silent call holds up no other.
type Client struct {
	pool    *http.Transport
	http    *http.Client
	own     map[string]string
	loadAWS LoadAWS
	// session is set once the server has sent its configuration.
	session atomic.Pointer[session]
	token   atomic.Pointer[oauth2.Token]
}

// New takes Iceberg's catalog properties, with uri among them. It connects to nothing.
func New(props map[string]string, loadAWS LoadAWS) (*Client, error) {
	if address, err := url.Parse(props["uri"]); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("rest needs a uri, like https://host/path")
	}
	timeout, err := transport.Duration(props, transport.TimeoutProperty, transport.DefaultTimeout)
	c := &Client{pool: transport.Pool(), own: maps.Clone(props), loadAWS: loadAWS}
	maps.DeleteFunc(c.own, func(_, value string) bool { return value == "" })
	if strings.EqualFold(props["rest.tls.skip-verify"], "true") {
		c.pool.TLSClientConfig = &tls.Config{InsecureSkipVerify: true} //nolint:gosec // The user asked for it.
	}
	c.http = &http.Client{Transport: transport.Guard(c.pool, timeout), CheckRedirect: keepMethod}
	return c, err
}

// keepMethod follows no redirect that turns a commit into a load, whose reply would pass for success.
func keepMethod(next *http.Request, earlier []*http.Request) error {
	if next.Method != earlier[0].Method || len(earlier) >= 10 {
		return http.ErrUseLastResponse
	}
	return nil
}

// Close releases the idle connections.
func (c *Client) Close() { c.pool.CloseIdleConnections() }

// ServerProperties returns those that the server's configuration has added to the client's, or changed.
func (c *Client) ServerProperties() map[string]string {
	props := map[string]string{}
	if s := c.session.Load(); s != nil {
		maps.Copy(props, s.props)
	}
	maps.DeleteFunc(props, func(key, value string) bool { return c.own[key] == value })
	return props
}

// Path names a resource of the catalog. Namespaces are written with dots.
type Path struct {
	// Namespace, if set, is the one that Tail lies under. Tail is escaped.
	Namespace, Tail   string
	Parent, PageToken string
}

// Escape spells a name for a path, so that servers that take + for a space read it too.
func Escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func (s *session) url(path Path) string {
	separator := cmp.Or(s.props["namespace-separator"], "%1F")
	spell := func(namespace string) string { return strings.ReplaceAll(Escape(namespace), ".", separator) }
	text := strings.TrimRight(s.root()+"/"+strings.Trim(s.props["prefix"], "/"), "/")
	if path.Namespace != "" {
		text += "/namespaces/" + spell(path.Namespace)
	}
	var query []string
	if path.PageToken != "" {
		query = append(query, "pageToken="+Escape(path.PageToken))
	}
	if path.Parent != "" {
		query = append(query, "parent="+spell(path.Parent))
	}
	return strings.TrimSuffix(text+path.Tail+"?"+strings.Join(query, "&"), "?")
}

// Unsent is the failure of a step before a request: the request itself had no effect, and the status is not its own.
type Unsent struct{ error }

func (u Unsent) Unwrap() error { return u.error }

// Do sends request as JSON and decodes the answer into reply. Either may be nil.
func (c *Client) Do(ctx context.Context, method string, path Path, request, reply any) error {
	s, err := c.connect(ctx)
	var body []byte
	if err == nil && request != nil {
		body, err = json.Marshal(request)
	}
	if err != nil {
		return Unsent{err}
	}
	return c.exchange(ctx, s, method, s.url(path), body, reply)
}

// connect is late so that a daemon can start while its catalog is down.
func (c *Client) connect(ctx context.Context) (*session, error) {
	if s := c.session.Load(); s != nil {
		return s, nil
	}
	s, err := c.newSession(ctx, c.own)
	if err != nil {
		return nil, err
	}
	address := s.root() + "/config"
	if warehouse := c.own["warehouse"]; warehouse != "" {
		address += "?warehouse=" + Escape(warehouse)
	}
	var config struct{ Defaults, Overrides map[string]string }
	if err := c.exchange(ctx, s, http.MethodGet, address, nil, &config); err != nil {
		return nil, fmt.Errorf("ask the catalog for its configuration: %w", err)
	}
	props := map[string]string{}
	for _, layer := range []map[string]string{config.Defaults, c.own, config.Overrides} {
		maps.Copy(props, layer)
	}
	if s, err = c.newSession(ctx, props); err == nil {
		c.session.Store(s)
	}
	return s, err
}

func (c *Client) exchange(ctx context.Context, s *session, method, address string, body []byte, reply any) error {
	err := c.send(ctx, s, method, address, body, reply)
	// A server that has restarted or revoked a token refuses it before its time.
	if refusal, ok := errors.AsType[*refusal](err); ok && refusal.isAboutToken() && s.props["credential"] != "" {
		c.token.Store(&oauth2.Token{})
		err = c.send(ctx, s, method, address, body, reply)
	}
	return err
}

func (c *Client) send(ctx context.Context, s *session, method, address string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err == nil {
		err = c.authorize(s, request, body)
	}
	if err != nil {
		return Unsent{err}
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode/100 != 2:
		return newRefusal(response.StatusCode, text)
	case err != nil || reply == nil:
		return err
	}
	if err := json.Unmarshal(text, reply); err != nil {
		return fmt.Errorf("the reply of %s is not that of an Iceberg REST catalog: %w", request.URL.Redacted(), err)
	}
	return nil
}

// refusal is a reply that is neither a success nor a sign of a busy server.
type refusal struct {
	status int
	detail string
}

func newRefusal(status int, body []byte) *refusal {
	// AWS and gateways send the message without the protocol's wrapper.
	var reply struct {
		Message string
		Error   struct{ Message string }
	}
	_ = json.Unmarshal(body, &reply)
	return &refusal{status, strings.Join(strings.Fields(cmp.Or(reply.Error.Message, reply.Message, string(body[:min(len(body), 300)]))), " ")}
}

func (r *refusal) Error() string {
	return fmt.Sprintf("the catalog replied %d %s: %.500q", r.status, http.StatusText(r.status), r.detail)
}

func (r *refusal) HTTPStatusCode() int { return r.status }

func (r *refusal) isAboutToken() bool {
	const authenticationTimeout = 419
	return r.status == http.StatusUnauthorized || r.status == authenticationTimeout
}
