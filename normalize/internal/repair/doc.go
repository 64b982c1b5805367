// Package repair converts Swagger 2.0 and OpenAPI 3.x values to OpenAPI 3.1 and corrects common errors.
//
// [Pass] dispatches on the node type of a container, and each file contains the rules for one type or keyword.
package repair
