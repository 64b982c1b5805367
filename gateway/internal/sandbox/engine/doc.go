// Package engine runs one script in a new goja runtime, after esbuild has removed its types and lowered newer syntax.
//
// A script can reach only its [Host]. The package bounds neither time nor memory, so it runs only in the sandbox's child
// process. prelude.js defines the script's globals.
package engine
