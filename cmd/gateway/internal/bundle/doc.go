// Package bundle writes MCP bundles (.mcpb): zip files with a server and a manifest, which desktop clients install.
//
// A bundle contains only the served operations of each spec, and none of the author's secrets or paths; the client
// prompts its user for those. The output is deterministic.
package bundle
