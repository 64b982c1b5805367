package jsontape

// A DuplicateNameError is a property name that occurs twice in one object. Parsers disagree on which value applies, so
// the backend could use one that was not validated.
type DuplicateNameError string

func (e DuplicateNameError) Error() string {
	return "duplicate property name " + QuotePreview(string(e))
}

// checkDuplicateNames checks an object's alternating names and values. The tokenizer's own check would be a quarter of
// its total cost; this one clears most objects with a 64-bit Bloom filter.
func (t *Tape) checkDuplicateNames(children []Value) error {
	const maxScannedNames = 32 // above this name count a map is faster
	if len(children) > 2*maxScannedNames {
		return t.checkDuplicatesWithMap(children)
	}
	var seen uint64
	for i := 0; i < len(children); i += 2 {
		name := &children[i]
		if name.hasEscapes() {
			return t.checkDuplicatesWithMap(children)
		}
		bit := uint64(1) << ((uint(name.End-name.Start)*7 + uint(t.source[name.Start+1])*3 + uint(t.source[name.End-2])) % 64)
		for j := 0; seen&bit != 0 && j < i; j += 2 {
			if string(t.GetRaw(&children[j])) == string(t.GetRaw(name)) {
				return DuplicateNameError(t.GetStringBytes(name))
			}
		}
		seen |= bit
	}
	return nil
}

func (t *Tape) checkDuplicatesWithMap(children []Value) error {
	seen := make(map[string]bool, len(children)/2)
	for i := 0; i < len(children); i += 2 {
		name := t.GetString(&children[i])
		if seen[name] {
			return DuplicateNameError(name)
		}
		seen[name] = true
	}
	return nil
}
