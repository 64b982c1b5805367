// Package refs resolves $ref values within and across files, and hoists their targets into components.
package refs
