// Package binding maps the parameters and the request body of an operation to one flat set of arguments. The result, a [Layout],
// is the input of both schema generation and request serialization.
package binding
