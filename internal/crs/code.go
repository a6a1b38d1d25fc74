package crs

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/geoberg/geoberg/internal/geometry"
)

// Code is an SRID as a flag or a key of the config: a number, or any name of an EPSG system, such as EPSG:2056.
type Code int

// Set keeps a number as it is, since another engine's table may have any.
func (c *Code) Set(text string) error {
	srid, err := strconv.Atoi(text)
	if err != nil {
		if srid, err = Identify(text); err != nil || srid == 0 || IsCustom(srid) {
			return errors.New("give an EPSG code, such as 2056 or EPSG:2056")
		}
	}
	*c = Code(srid)
	return nil
}

func (c *Code) String() string { return strconv.Itoa(int(*c)) }

// Type is for the help of a flag.
func (*Code) Type() string { return "int" }

// CheckKnown refuses to label coordinates with an SRID that stands for nothing. 0 passes.
// A code that is newer than the catalogue passes if PROJ has it.
func CheckKnown(srid int) error {
	if srid == 0 || geometry.InDegrees(srid) || PROJJSON(srid) != nil {
		return nil
	}
	if official := epsgCode("EPSG", strconv.Itoa(srid)); official != srid && official != 0 {
		return fmt.Errorf("srid %d is not an EPSG code; that system is %d", srid, official)
	}
	if _, err := askPROJ(EPSG(srid)); err == nil {
		return nil
	}
	return fmt.Errorf("srid %d is not the EPSG code of a system with x and y; look the code up at epsg.org. "+
		"A system without one must be stated in the source, as in a .prj", srid)
}
