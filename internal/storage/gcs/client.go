// Package gcs reaches Google Cloud Storage through its JSON API. It takes the generated client,
// since the newer one repeats requests by rules of its own and brings all of gRPC with it.
package gcs

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/option"
	api "google.golang.org/api/storage/v1"

	"github.com/geoberg/geoberg/internal/storage/bucket"
	"github.com/geoberg/geoberg/internal/transport"
)

func init() { bucket.Kinds["gs"] = bucket.Kind{Open: open, DeleteBatch: 1, PartsInOrder: true} }

func open(ctx context.Context, name string, props map[string]string, timeout time.Duration) (bucket.Bucket, error) {
	guarded := transport.Guard(transport.Pool(), timeout)
	// Tokens are fetched under this context long after the job that opened the bucket.
	tokens, err := tokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Transport: guarded}), props)
	if err != nil {
		return nil, err
	}
	b := &gcsBucket{name: name, client: bucket.NewClient(guarded)}
	if tokens != nil {
		b.client = bucket.NewClient(authorized{guarded, tokens})
	}
	b.host = cmp.Or(props["gcs.service.host"], props["gcs.endpoint"], os.Getenv("STORAGE_EMULATOR_HOST"), "https://storage.googleapis.com")
	if b.host = strings.TrimSuffix(strings.TrimSuffix(b.host, "/"), "/storage/v1"); !strings.Contains(b.host, "://") {
		b.host = "http://" + b.host
	}
	service, err := api.NewService(ctx, option.WithHTTPClient(b.client.Client), option.WithEndpoint(b.host+"/storage/v1/"))
	if err != nil {
		return nil, err
	}
	b.objects = service.Objects
	return b, nil
}

// tokenSource returns nil for a public bucket.
func tokenSource(ctx context.Context, props map[string]string) (_ oauth2.TokenSource, err error) {
	if public, _ := strconv.ParseBool(props["gcs.no-auth"]); public {
		return nil, nil
	}
	if token := props["gcs.oauth2.token"]; token != "" {
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), nil
	}
	key := []byte(props["gcs.jsonkey"])
	if path := props["gcs.keypath"]; len(key) == 0 && path != "" {
		if key, err = os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("gcs.keypath: %s", err.Error()) // It must not pass for a missing object.
		}
	}
	var found *google.Credentials
	if len(key) > 0 {
		kind := cmp.Or(google.CredentialsType(props["gcs.credtype"]), google.ServiceAccount)
		if found, err = google.CredentialsFromJSONWithType(ctx, key, kind, api.DevstorageReadWriteScope); err != nil {
			return nil, fmt.Errorf("read the key for GCS: %w; set gcs.credtype if it is not a service account's", err)
		}
	} else if found, err = google.FindDefaultCredentials(ctx, api.CloudPlatformScope); err != nil {
		return nil, fmt.Errorf("%s; set gcs.keypath, or gcs.no-auth for a public bucket", err.Error())
	}
	return found.TokenSource, nil
}

// authorized is oauth2.Transport, but a cancelled request does not wait for its token.
type authorized struct {
	next   http.RoundTripper
	tokens oauth2.TokenSource
}

func (a authorized) RoundTrip(req *http.Request) (*http.Response, error) {
	var token *oauth2.Token
	done := make(chan error, 1)
	go func() {
		var err error
		token, err = a.tokens.Token()
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-req.Context().Done():
		err = req.Context().Err()
	}
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	req = req.Clone(req.Context())
	token.SetAuthHeader(req)
	return a.next.RoundTrip(req)
}
