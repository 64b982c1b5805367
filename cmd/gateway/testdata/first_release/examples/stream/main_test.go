package main

func Example() {
	main()
	// Output:
	// call 0: run with {"query":"café","top_k":5}
	// call 1: run with {"owners":[9007199254740993],"archived":false}
	// call 2: run with {}
	// call 3: answer the model with: Invalid arguments (1 problem):
	// - (top level): expected well-formed JSON; received {"query": "unfi. The JSON is truncated; send all of it.
}
