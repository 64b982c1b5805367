// Package builtin implements the gateway's own tools, which search, describe and call the operations of a catalog,
// singly or from a script.
package builtin
