// Package config declares the flags of the gateway and converts them to the arguments of gateway.New.
//
// A value comes from the command line, else from the flag's environment variable, else from the config file.
//
// To add a flag, add one [Flag] to the flags_*.go file of its topic, with the field of gateway.Options, gateway.API
// or gateway.ServiceOptions as its Target. The environment variable, the config key, --help, shell completion and
// the output of install and bundle are derived from that entry. Then regenerate the reference in the docs:
//
//	go test ./cmd/gateway -run TestFlagReference -update
package config
