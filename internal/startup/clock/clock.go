// Package clock keeps the hash library from slowing the processor. Before Ice Lake, Intel's cores lower
// their clock for a while after any 512-bit multiplication, which cost a sync 7% of its speed.
//
// Go initialises this package before that library, as it sorts earlier and imports nothing more.
package clock

import "golang.org/x/sys/cpu"

func init() { cpu.X86.HasAVX512F = cpu.X86.HasAVX512F && cpu.X86.HasAVX512VBMI2 }
