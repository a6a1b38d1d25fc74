package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// catalogProperties are those that some catalog or store reads. One that ends in a dot takes a name after it.
var catalogProperties = strings.Fields(`
	client.timeout client.region client.access-key-id client.secret-access-key client.session-token

	uri warehouse prefix namespace-separator header. token credential oauth2-server-uri scope audience resource
	rest.authorization-url rest.tls.skip-verify rest.sigv4-enabled rest.signing-name rest.signing-region
	rest.access-key-id rest.secret-access-key rest.session-token

	glue.region glue.id glue.endpoint glue.skip-archive glue.access-key-id glue.secret-access-key glue.session-token
	iceberg.engine.hive.lock-enabled

	s3.region s3.endpoint s3.access-key-id s3.secret-access-key s3.session-token
	s3.force-virtual-addressing s3.path-style-access s3.compat-mode s3.proxy-uri s3.connect-timeout

	gcs.keypath gcs.jsonkey gcs.credtype gcs.oauth2.token gcs.no-auth gcs.service.host gcs.endpoint

	adls.auth.shared-key.account.name adls.auth.shared-key.account.key adls.sas-token. adls.connection-string.
	adls.auth.managed-identity.enabled adls.client-id adls.endpoint adls.protocol`)

// UnusedProperties lists those that geoberg does not read. They are no error, since other engines have many more.
func (c Catalog) UnusedProperties() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Properties)), func(key string) bool {
		return slices.ContainsFunc(catalogProperties, func(known string) bool { return key == withName(known, key) })
	})
}

// withName completes a property that takes a name with what a key has in that place.
func withName(known, key string) string {
	if !strings.HasSuffix(known, ".") {
		return known
	}
	dots := strings.Count(known, ".")
	if parts := strings.SplitN(key, ".", dots+1); len(parts) > dots {
		return known + parts[dots]
	}
	return known + "NAME"
}

// meantProperty returns the property of which an unused key is a misspelling, if any.
func meantProperty(key string) (meant string) {
	const mostEdits, longest = 2, 1024
	if len(key) > longest {
		return ""
	}
	fold := strings.NewReplacer(".", "", "-", "", "_", "")
	given := fold.Replace(strings.ToLower(key))
	least := min(mostEdits, len(given)/2-1) + 1
	for _, known := range catalogProperties {
		known = withName(known, key)
		if edits := levenshtein.ComputeDistance(given, fold.Replace(strings.ToLower(known))); edits < least {
			meant, least = known, edits
		}
	}
	return meant
}
