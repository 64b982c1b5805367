// Package typescript writes the arguments and the response of an operation as a TypeScript declaration within a byte budget.
//
// The types form a tree that is built on demand, so the budget bounds the cost for large or cyclic schemas. The tree starts
// fully elided, and an expander reveals properties, union members and comments in order of their use to a caller.
package typescript
