// Geoberg keeps spatial Apache Iceberg tables fast and correct.
package main

import (
	"context"
	"os"

	_ "github.com/geoberg/geoberg/internal/startup"
	_ "github.com/geoberg/geoberg/internal/startup/clock"
)

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
