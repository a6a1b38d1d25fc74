//go:build !amd64

package scratch

// Prefetch is a hint that only x86 takes.
func Prefetch(*byte) {}
