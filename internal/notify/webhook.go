package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Webhook is where events are posted. All of it is secret, so no error quotes any.
type Webhook struct {
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
}

// Validate refuses what could never be sent.
func (w Webhook) Validate() error {
	if address, err := url.Parse(w.URL); err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("url is missing or malformed; write it like https://hooks.example.com/path")
	}
	for name, value := range w.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return errors.New(`a header cannot be sent; write each on one line, like Authorization: "Bearer ${TOKEN}"`)
		}
	}
	return nil
}

// A redirect would take the headers to another host, or turn the POST into a GET that seems to succeed.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (w *Webhook) post(ctx context.Context, event []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL, bytes.NewReader(event))
	if err != nil {
		return errors.New("its URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "geoberg")
	for name, value := range w.Headers {
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	if err != nil {
		return withoutAddress(err, request.URL)
	}
	defer response.Body.Close()
	if code := response.StatusCode; code/100 != 2 {
		return fmt.Errorf("it answered %d %s", code, http.StatusText(code))
	}
	return nil
}

// withoutAddress keeps the innermost cause, since the errors around it name the URL, the host or the port.
func withoutAddress(err error, address *url.URL) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	// What is not HTTP is quoted, and may be the request's echo.
	cause, _, _ := strings.Cut(err.Error(), `"`)
	return errors.New(strings.TrimSpace(strings.ReplaceAll(cause, address.Hostname(), "the host")))
}
