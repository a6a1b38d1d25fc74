//go:build !linux

package datafile

func adviseHugePages([]byte) {}
