package fault

import (
	"errors"
	"fmt"
	"strings"
)

type remedied struct {
	error
	remedy string
}

func (r remedied) Unwrap() error { return r.error }

func (r remedied) Error() string {
	text := r.error.Error()
	if inner, ok := errors.AsType[remedied](r.error); ok {
		text = strings.Replace(text, ". "+inner.remedy, "", 1)
	}
	return text + ". " + r.remedy
}

// WithRemedy adds a sentence that says what to do. It replaces the one that err has, since the caller knows more.
func WithRemedy(err error, format string, args ...any) error {
	return remedied{err, fmt.Sprintf(format, args...)}
}
