package rest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// LoadAWS finds the region and credentials in the properties that start with a prefix, or elsewhere.
type LoadAWS func(ctx context.Context, props map[string]string, prefix, regionKey string) (aws.Config, error)

// session is the settings under which requests are sent.
type session struct {
	props map[string]string
	// signing is nil unless requests are signed for AWS.
	signing *aws.Config
}

func (c *Client) newSession(ctx context.Context, props map[string]string) (*session, error) {
	if !strings.EqualFold(props["rest.sigv4-enabled"], "true") {
		return &session{props: props}, nil
	}
	signing, err := c.loadAWS(ctx, props, "rest.", "rest.signing-region")
	return &session{props, &signing}, err
}

func (s *session) root() string { return strings.TrimRight(s.props["uri"], "/") + "/v1" }

func (c *Client) authorize(s *session, request *http.Request, body []byte) error {
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "geoberg")
	request.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	s.addHeaders(request.Header)
	bearer, err := c.bearer(request.Context(), s)
	if err != nil {
		return err
	}
	if s.signing == nil {
		if bearer != "" {
			request.Header.Set("Authorization", "Bearer "+bearer)
		}
		return nil
	}
	if bearer != "" {
		request.Header.Set("Original-Authorization", "Bearer "+bearer) // as Java does
	}
	keys, err := s.signing.Credentials.Retrieve(request.Context())
	if err != nil {
		return err
	}
	sum := sha256.Sum256(body)
	hash := hex.EncodeToString(sum[:])
	request.Header.Set("X-Amz-Content-Sha256", hash)
	return v4.NewSigner().SignHTTP(request.Context(), keys, request, hash, cmp.Or(s.props["rest.signing-name"], "execute-api"), s.signing.Region, time.Now())
}

func (s *session) addHeaders(header http.Header) {
	for key, value := range s.props {
		if name, ok := strings.CutPrefix(key, "header."); ok {
			header.Set(name, value)
		}
	}
}

// bearer returns the configured token until the server refuses it, and otherwise one that the credential has earned.
func (c *Client) bearer(ctx context.Context, s *session) (string, error) {
	held := c.token.Load()
	if s.props["credential"] == "" || held == nil && s.props["token"] != "" {
		return s.props["token"], nil
	}
	if held.Valid() {
		return held.AccessToken, nil
	}
	grant := clientcredentials.Config{
		TokenURL: cmp.Or(s.props["oauth2-server-uri"], s.props["rest.authorization-url"], s.root()+"/oauth/tokens"),
		Scopes:   []string{cmp.Or(s.props["scope"], "catalog")}, AuthStyle: oauth2.AuthStyleInParams, EndpointParams: url.Values{},
	}
	var hasID bool
	if grant.ClientID, grant.ClientSecret, hasID = strings.Cut(s.props["credential"], ":"); !hasID {
		grant.ClientID, grant.ClientSecret = "", grant.ClientID
	}
	for _, key := range []string{"audience", "resource"} {
		if value := s.props[key]; value != "" {
			grant.EndpointParams.Set(key, value)
		}
	}
	fresh, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: withHeaders{c.http.Transport, s}}))
	if err != nil {
		return "", fmt.Errorf("get a token: %w", err)
	}
	c.token.Store(fresh)
	return fresh.AccessToken, nil
}

// withHeaders gives a token request the configured headers, by which Polaris tells its realms apart.
type withHeaders struct {
	next    http.RoundTripper
	session *session
}

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	w.session.addHeaders(request.Header)
	return w.next.RoundTrip(request)
}
