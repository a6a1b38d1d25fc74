// Package substrait replaces the catalogue of Substrait functions with an empty one.
//
// Importing iceberg-go's table package parses the whole catalogue from YAML, which
// was four fifths of every command's start-up. It serves only the library's row
// filters on Arrow data, and geoberg reads rows itself. Such a filter now returns
// an error; filters that prune files do not need the catalogue.
package substrait

import "embed"

//go:embed extensions
var extensions embed.FS

// GetSubstraitExtensionsFS is the one function that substrait-go calls.
func GetSubstraitExtensionsFS() embed.FS { return extensions }
