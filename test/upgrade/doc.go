// Package upgrade tests that what a released geoberg stored opens whole. record.py writes the archives in testdata.
package upgrade
