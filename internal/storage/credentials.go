package storage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/geoberg/geoberg/internal/storage/bucket"
)

// Renewal asks a catalog again for a table's storage properties.
type Renewal = func(context.Context) (map[string]string, error)

// Renewing returns a router that reaches the bucket of a location with the properties that a catalog gave for it,
// laid over its own. It renews them before they run out, and whenever the store refuses them.
func (r *Router) Renewing(location string, vended map[string]string, renew Renewal) *Router {
	home, _ := splitObject(location)
	renewing, last := *r, len(r.stores)-1
	keys := newKeyring(r.props, vended, renew, r.stores[last].(*objectStore).keys.known)
	renewing.stores = slices.Insert(slices.Clone(r.stores), last, store(&objectStore{only: home, keys: keys}))
	return &renewing
}

// keyring holds the latest grant. Without a renewal, the first lasts for good.
type keyring struct {
	own      map[string]string
	renew    Renewal
	renewing *semaphore.Weighted
	latest   atomic.Pointer[grant]
	// known has clients by their properties, so that each load of a table finds the connections and identity of the last.
	known *lru.Cache[string, *clients]
}

// grant is the clients of one set of credentials. Its times are zero if they state no end.
type grant struct {
	*clients
	renewAt, end time.Time
}

func newKeyring(own, vended map[string]string, renew Renewal, known *lru.Cache[string, *clients]) *keyring {
	k := &keyring{own: own, renew: renew, renewing: semaphore.NewWeighted(1), known: known}
	k.accept(vended)
	return k
}

// endPrefixes start the properties that say, in milliseconds, when credentials run out.
var endPrefixes = []string{"s3.session-token-expires-at-ms", "gcs.oauth2.token-expires-at", "adls.sas-token-expires-at-ms", "expiration-time"}

func (k *keyring) accept(vended map[string]string) *grant {
	g := &grant{clients: &clients{props: map[string]string{}}}
	maps.Copy(g.props, k.own)
	if vended["s3.access-key-id"] != "" {
		delete(g.props, "s3.session-token") // It belongs to our own key.
	}
	maps.Copy(g.props, vended)
	if earlier, found, _ := k.known.PeekOrAdd(fmt.Sprintf("%q", g.props), g.clients); found {
		g.clients = earlier
	}
	for key, value := range vended {
		millis, _ := strconv.ParseInt(value, 10, 64)
		if end := time.UnixMilli(millis); millis > 0 && hasAnyPrefix(key, endPrefixes) && (g.end.IsZero() || end.Before(g.end)) {
			g.end, g.renewAt = end, end.Add(-min(time.Until(end)/2, 5*time.Minute))
		}
	}
	// A clock that is wrong must not cause a renewal for each request.
	if soonest := time.Now().Add(time.Second); !g.end.IsZero() && g.renewAt.Before(soonest) {
		g.renewAt = soonest
	}
	k.latest.Store(g)
	return g
}

// current returns a grant that is not about to run out, and is newer than one that was refused.
func (k *keyring) current(ctx context.Context, refused *grant) (*grant, error) {
	seen := k.latest.Load()
	if k.renew == nil || seen != refused && (seen.renewAt.IsZero() || time.Now().Before(seen.renewAt)) {
		return seen, nil
	}
	if err := k.renewing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer k.renewing.Release(1)
	if latest := k.latest.Load(); latest != seen {
		return latest, nil
	}
	vended, err := k.renew(ctx)
	switch {
	case err == nil:
		return k.accept(vended), nil
	case seen != refused && time.Now().Before(seen.end):
		// They still work, so the catalog has until half way to their end to come back.
		kept := &grant{clients: seen.clients, end: seen.end, renewAt: time.Now().Add(time.Until(seen.end) / 2)}
		k.latest.Store(kept)
		return kept, nil
	}
	return nil, fmt.Errorf("renew the credentials that the catalog gave: %w", err)
}

func mayHaveExpired(err error) bool {
	failure, ok := errors.AsType[*bucket.Error](err)
	return ok && (failure.Meaning == bucket.Expired || hasStatus(err, http.StatusUnauthorized, http.StatusForbidden))
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
