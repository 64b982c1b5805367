//go:build !linux

package main

func getAvailableMemory() uint64 { return unlimited }
