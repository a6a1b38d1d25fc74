package azure

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
)

// Earlier releases stored a blob whose key has one of some characters under an escaped name, such as
// a__0x25__3Ab for a%3Ab, while the manifest has the key. Such a blob is still read, listed and deleted
// by its key. Listed under its stored name, it would be taken for an orphan.

func escaped(key string) string {
	var name strings.Builder
	for _, r := range key {
		if r < ' ' || strings.ContainsRune("\"#%?\\\x7f", r) {
			fmt.Fprintf(&name, "__%#x__", r)
		} else {
			name.WriteRune(r)
		}
	}
	return name.String()
}

var escape = regexp.MustCompile(`__0x[0-9a-f]{1,2}__`)

// keyOf undoes escaped, for the names that it could have made.
func keyOf(name string) string {
	key := escape.ReplaceAllStringFunc(name, func(code string) string {
		r, _ := strconv.ParseUint(strings.Trim(code, "_"), 0, 8)
		return string(rune(r))
	})
	if escaped(key) != name {
		return name
	}
	return key
}

// underEitherName tries the escaped name if the key is missing.
func underEitherName[T any](key string, read func(name string) (T, error)) (T, error) {
	found, err := read(key)
	if errors.Is(err, fs.ErrNotExist) && escaped(key) != key {
		return read(escaped(key))
	}
	return found, err
}
