package serialize

// A Dialect lists how a backend reads requests differently from what its spec declares. The zero value follows the spec.
type Dialect struct {
	// RepeatsListHeaders sends each item of an array header as a separate line.
	RepeatsListHeaders bool
	// UsesLatin1Headers encodes header values as ISO 8859-1 instead of UTF-8.
	UsesLatin1Headers bool
	// QuotesCookies writes cookie values as Python's http.cookies does, instead of percent-encoding them.
	QuotesCookies bool
	// RequiresMultipartFiles sends a URL-encoded form that has a file field as multipart.
	RequiresMultipartFiles bool
	// ReadsSecondsAsDuration is true if a number for the format "duration" means seconds. Only JSON can carry it as a number.
	ReadsSecondsAsDuration bool
}
