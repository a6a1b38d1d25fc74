// Package test holds the end-to-end tests, which run the real binary.
package test
