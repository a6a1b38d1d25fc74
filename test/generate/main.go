// Command generate writes a seeded GeoJSON sample to standard output.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/geoberg/geoberg/internal/sample"
)

func main() {
	var opts sample.Options
	flag.Uint64Var(&opts.Seed, "seed", 1, "the same seed gives the same features")
	flag.IntVar(&opts.Features, "features", 1000, "how many features")
	flag.StringVar((*string)(&opts.Kind), "kind", "mixed", "mixed, footprints, points, lines, city or coasts")
	flag.StringVar((*string)(&opts.Framing), "framing", "collection", "collection, one-line, pretty or seq")
	flag.IntVar(&opts.FirstID, "first-id", 0, "the number in the first feature's id")
	flag.IntVar(&opts.ExtraProperties, "extra-properties", 0, "properties beyond the usual four")
	flag.BoolVar(&opts.AllDigits, "all-digits", false, "write coordinates with up to 17 digits, instead of 7 decimals")
	flag.Parse()
	if err := sample.Write(os.Stdout, opts); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
