// Package proof checks the guarantees in docs/guarantees.md against a model of
// the table's rows, under failing calls, SIGKILL and other writers.
package proof
