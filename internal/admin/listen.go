package admin

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/gofrs/flock"
)

// maxSocketPath is the room in a socket address on Linux; other systems have a few bytes less.
const maxSocketPath = 107

// lockedListener keeps other daemons from its socket until it is closed.
type lockedListener struct {
	net.Listener
	lock *flock.Flock
}

func (l lockedListener) Close() error { return errors.Join(l.Listener.Close(), l.lock.Unlock()) }

// Listen opens the socket for its owner and, if one is named, a group. It
// changes the umask for a moment, so call it before anything else creates files.
func Listen(path, group string) (net.Listener, error) {
	if len(path) > maxSocketPath {
		return nil, fmt.Errorf("socket %s: the path is longer than %d bytes; choose a shorter one", path, maxSocketPath)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("socket %s: %w", path, err)
	}
	lock := flock.New(path + ".lock")
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("socket %s: %w", path, err)
	} else if !locked {
		return nil, fmt.Errorf("socket %s: another daemon is serving it; stop that one, or choose another socket", path)
	}
	listener, err := bind(path, group)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("socket %s: %w", path, err), lock.Unlock())
	}
	return lockedListener{listener, lock}, nil
}

func bind(path, group string) (net.Listener, error) {
	if err := removeStale(path); err != nil {
		return nil, err
	}
	// A chmod after the bind would leave a moment in which others could connect.
	umask := syscall.Umask(0o177)
	listener, err := net.Listen("unix", path)
	syscall.Umask(umask)
	if err != nil || group == "" {
		return listener, err
	}
	if err := share(path, group); err != nil {
		return nil, errors.Join(fmt.Errorf("allow group %s: %w; the daemon's user must be a member", group, err), listener.Close())
	}
	return listener, nil
}

func removeStale(path string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().Type() != fs.ModeSocket {
		return errors.New("a file that is not a socket is in the way; move it, or choose another socket")
	}
	connection, err := net.Dial("unix", path)
	if err == nil {
		return errors.Join(errors.New("another program is serving it; choose another socket"), connection.Close())
	}
	if !errors.Is(err, syscall.ECONNREFUSED) {
		return err
	}
	return os.Remove(path)
}

func share(path, name string) error {
	group, err := user.LookupGroup(name)
	if err != nil {
		return err
	}
	gid, err := strconv.Atoi(group.Gid)
	if err != nil {
		return err
	}
	if err := os.Lchown(path, -1, gid); err != nil {
		return err
	}
	return os.Chmod(path, 0o660)
}
