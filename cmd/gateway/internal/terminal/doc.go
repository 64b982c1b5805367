// Package terminal formats the output of commands (colors, tables, JSON and download progress) and maps errors to
// exit codes.
package terminal
