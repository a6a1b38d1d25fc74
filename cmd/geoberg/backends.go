package main

// These register themselves. They are half of all the code that the program
// links, so only the program imports them, and no package's tests have to build them.
import (
	_ "github.com/geoberg/geoberg/internal/catalog/glue"
	_ "github.com/geoberg/geoberg/internal/catalog/hive"
	_ "github.com/geoberg/geoberg/internal/storage/azure"
	_ "github.com/geoberg/geoberg/internal/storage/gcs"
)
