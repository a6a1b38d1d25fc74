package spillsort

// prefetch asks for the first bytes of each record, and does not wait for them as a read would.
// BenchmarkPrefetch shows the gain. Go has no such instruction of its own.
//
//go:noescape
func prefetch(records []record, bytes int)
