// Package catalog holds the operations that are served at one time: it filters them, and finds them by name or query.
package catalog
