package pathname

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFoldersConfine(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return dir + "/" + name }
	for _, name := range []string{"in/ok", "in-other/no", "secret"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		require.NoError(t, os.WriteFile(at(name), nil, 0o600))
	}
	for link, target := range map[string]string{"alias": "in", "in/same": "in/ok", "in/out": "secret", "in/up": ".", "in/dangling": "new"} {
		require.NoError(t, os.Symlink(at(target), at(link)))
	}
	folders := Folders{at("alias"), "s3://bucket/in"}
	for _, name := range []string{"in", "in/ok", "alias/ok", "in/same"} {
		file, err := folders.Open(at(name))
		require.NoError(t, err, name)
		require.NoError(t, file.Close())
	}
	for _, name := range []string{"secret", "in-other/no", "in/../secret", "in/out", "in/up/secret", "in/up/absent", "in/absent/../../secret"} {
		_, err := folders.Open(at(name))
		require.ErrorContains(t, err, "outside the folders", name)
	}
	_, err := folders.OpenFile(at("in/dangling"), os.O_CREATE|os.O_WRONLY, 0o600)
	require.Error(t, err)
	require.NoFileExists(t, at("new"))

	named, err := Folders{at("findings")}.OpenFile(at("findings"), os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(t, err)
	require.NoError(t, named.Close())

	require.NoError(t, folders.Check("s3://bucket/in/a.json"))
	require.Error(t, folders.Check("s3://bucket/input/a.json"))
	require.Error(t, folders.Check("s3://bucket/in/../a.json"))
	require.Error(t, folders.Check("file://"+at("secret")))
	require.Error(t, Folders{}.Check(at("in/ok")))
	require.NoError(t, Folders(nil).Check(at("secret")))
}
