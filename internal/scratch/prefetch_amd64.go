package scratch

// Prefetch brings a byte into the processor's cache, and does not wait for it as a read would.
//
//go:noescape
func Prefetch(at *byte)
