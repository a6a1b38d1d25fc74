package job

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnchorTouchesOnlyTaggedLocalPaths(t *testing.T) {
	type options struct {
		Name    string
		Sources []string `path:"true"`
		Unset   string   `path:"true"`
	}
	given := struct{ Options options }{options{Name: "a", Sources: []string{"a", "/b/../c", "-", "s3://b/k"}}}
	Anchor(&given, "/work")
	require.Equal(t, options{Name: "a", Sources: []string{"/work/a", "/c", "-", "s3://b/k"}}, given.Options)
}
