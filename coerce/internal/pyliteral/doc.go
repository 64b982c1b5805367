// Package pyliteral converts Python literals to JSON.
package pyliteral
