// Package ascii classifies the characters and tokens of identifiers, markup and HTTP headers.
package ascii
