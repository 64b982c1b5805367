// Package role assigns a role to an authenticated caller, and reads the claims that a role's fixed arguments use.
package role
