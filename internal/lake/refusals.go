package lake

import (
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"syscall"

	"github.com/apache/iceberg-go/catalog/rest"
	"gocloud.dev/gcerrors"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// IsFull reports whether a write failed for lack of space.
func IsFull(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&0xff == sqlitelib.SQLITE_FULL {
		return true
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || hasStatus(err, http.StatusInsufficientStorage)
}

// IsForbidden reports whether storage does not allow a call, as a table bucket does not allow listings or files of other kinds.
func IsForbidden(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, rest.ErrForbidden) || gcerrors.Code(err) == gcerrors.PermissionDenied ||
		hasStatus(err, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

func hasStatus(err error, codes ...int) bool {
	var reply interface{ HTTPStatusCode() int }
	return errors.As(err, &reply) && slices.Contains(codes, reply.HTTPStatusCode())
}
