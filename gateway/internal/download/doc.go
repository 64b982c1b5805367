// Package download saves response bodies in a private directory that is bounded in size and age.
//
// Each file has its own subdirectory with a random name. It therefore keeps the server's file name without replacing
// another file, and the package never reads or removes a file that it did not create.
package download
