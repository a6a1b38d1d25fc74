package storage

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/geoberg/geoberg/internal/transport"
)

// pauses lie between the attempts of Retry. Each is cut by up to half, so that parallel calls spread out.
var pauses = []time.Duration{50 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond, 1500 * time.Millisecond, 3 * time.Second}

const (
	// maxRetryAfter is how long a call waits in all at a server's request. Past that it fails at once.
	maxRetryAfter = 2 * time.Minute
	// maxSilences is low because each has taken a whole timeout.
	maxSilences = 2
)

// Retry repeats a call for a few seconds while again accepts its error, and never sooner than a server's Retry-After.
func Retry(ctx context.Context, again func(error) bool, call func() error) error {
	var asked time.Duration
	for attempt, silences := 0, 0; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := call()
		if err == nil || !again(err) {
			return err
		}
		if transport.IsSilence(err) {
			silences++
		}
		asked += transport.RetryAfter(err)
		if attempt == len(pauses) || silences == maxSilences || asked > maxRetryAfter {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(transport.RetryAfter(err) + pauses[attempt] - rand.N(pauses[attempt]/2)):
		}
	}
}
