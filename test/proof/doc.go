// Package proof checks the guarantees in docs/guarantees.md against a model of
// the table's rows, under failing calls, SIGKILL, other writers and flipped bits.
package proof
