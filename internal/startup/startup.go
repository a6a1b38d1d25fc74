// Package startup keeps the garbage collector out of the way until a job sets its pace. The libraries
// allocate more as they load than Go allows a new heap, and that collection would be a fifth of a short command.
//
// Go initialises this package early because it imports so little.
package startup

import "runtime/debug"

func init() { debug.SetGCPercent(400) }
