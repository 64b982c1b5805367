// Package validate runs kin-openapi's validator on a normalized document, and maps its errors to source lines.
package validate
