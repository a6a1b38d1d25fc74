package admin

import (
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func socketPath(t *testing.T) string {
	t.Chdir(t.TempDir())
	return filepath.Join("run", "s")
}

func TestSocketModes(t *testing.T) {
	path := socketPath(t)
	defer syscall.Umask(syscall.Umask(0))
	own, err := user.LookupGroupId(strconv.Itoa(os.Getgid()))
	require.NoError(t, err)
	for group, mode := range map[string]os.FileMode{"": 0o600, own.Name: 0o660} {
		listener, err := Listen(path, group)
		require.NoError(t, err)
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm())
		require.NoError(t, listener.Close())
		require.NoFileExists(t, path)
	}
}

func TestOnlyAStaleSocketIsReplaced(t *testing.T) {
	path := socketPath(t)
	first, err := Listen(path, "")
	require.NoError(t, err)
	_, err = Listen(path, "")
	require.ErrorContains(t, err, "another daemon")
	require.NoError(t, first.Close())

	other, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	require.NoError(t, err)
	_, err = Listen(path, "")
	require.ErrorContains(t, err, "another program")

	other.SetUnlinkOnClose(false)
	require.NoError(t, other.Close())
	second, err := Listen(path, "")
	require.NoError(t, err)
	require.NoError(t, second.Close())

	require.NoError(t, os.WriteFile(path, []byte("mine"), 0o600))
	_, err = Listen(path, "")
	require.ErrorContains(t, err, "not a socket")
	require.FileExists(t, path)
}
