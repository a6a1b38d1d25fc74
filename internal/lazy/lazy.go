// Package lazy puts off work that most commands never need.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is regexp.MustCompile at first use.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
