// Package plaintext converts Markdown and HTML descriptions to plain text of bounded length.
package plaintext
