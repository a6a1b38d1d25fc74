// Package startup sets the garbage collector's pace. The libraries allocate more as they load than Go
// allows a new heap, and one collection would be a fifth of a short command.
//
// Go initialises this package early because it imports so little.
package startup

import (
	"runtime"
	"runtime/debug"
)

const (
	// firstPercent lets the heap reach 20 MiB, which a small job never does.
	firstPercent = 500
	// The heap is small beside the buffered rows, so by default it is collected far too often.
	laterPercent = 200
)

func init() {
	debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
}
