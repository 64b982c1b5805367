// Package weburl provides the URL parsing, origin and loopback checks that all of the gateway's trust decisions share.
package weburl
