// Package install adds a server to an MCP client's config file, and removes it.
//
// The file belongs to the user and the client, so an edit changes only the bytes of one entry. Each edit is parsed and
// compared with the expected content before it replaces the file, atomically and after a backup. A file that does not
// parse is never written.
//
// A secret's value is written only to a file that is private to the user. A file that may be shared gets a reference to
// an environment variable instead, in the client's syntax.
package install
