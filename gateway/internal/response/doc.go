// Package response decodes and checks a backend's HTTP response, without rendering it.
//
// [Decode] classifies the body as text, image, audio or other binary data, converts text to UTF-8, and decides whether
// the call failed: by the status, or because a 2xx body is incomplete or did not come from the API. A body that is valid
// UTF-8 is not copied, and JSON is parsed only if it may be incomplete.
package response
