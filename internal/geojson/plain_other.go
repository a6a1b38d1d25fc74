//go:build !amd64

package geojson

// Without the vector instructions of x86, decimal reads every number.
const readsPlain = false

func readPlain(_, _ []byte) (written, end int) { return 0, 0 }
