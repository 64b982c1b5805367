package openapi

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
)

var (
	readSegments = newWordSet("search filter list count paginate lookup")
	// readVerbs indicate a read at any position in a name.
	readVerbs = newWordSet("get read fetch find retrieve search paginate lookup")
	// leadingReadVerbs are also nouns ("mailing list"), so they count only as the first word.
	leadingReadVerbs = newWordSet("list filter count query return look show browse describe")

	additiveVerbs = newWordSet("create add insert register")
	deletionVerbs = newWordSet("delete remove purge clear cancel revoke destroy erase wipe truncate prune flush drop")
	// deletionStems also match inside a word, as in "deletecollection" and "cancellation".
	deletionStems = []string{"delet", "remov", "purg", "cancel", "revok", "revoc", "destroy"}
	scopeWords    = newWordSet("bulk batch all")
	// writeVerbs indicate a write at any position in a name.
	writeVerbs = newWordSet(`upload update upsert replace modify edit save write overwrite put patch append
		reset increment decrement rename subscribe unsubscribe enable disable activate deactivate assign unassign
		reindex rebuild submit send apply merge approve reject attach detach restore publish new`)
	// leadingWriteVerbs are also nouns ("flow run"), so they count only as the first word or after a conjunction.
	leadingWriteVerbs = newWordSet(`set run start stop store schedule import export sync index mark move copy clone
		change record log track trigger lock unlock claim reserve archive close open share join leave pin refresh
		generate make build define configure manage cache consume acknowledge pop transfer pay charge book initiate
		follow unfollow watch star favorite bookmark`)
	// determiners make the next word a noun, as in "Follow a search".
	determiners  = newWordSet("a an the this my your new saved")
	conjunctions = newWordSet("and or then")
)

func newWordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// containsVerb reports whether set has word, or the verb of which word is the third person ("deletes").
func containsVerb(set map[string]bool, word string) bool {
	return set[word] || set[strings.TrimSuffix(word, "s")] || set[strings.TrimSuffix(word, "es")]
}

// splitWords returns the lowercase ASCII words of a sentence or of an identifier in any case style.
func splitWords(text string) []string {
	var words []string
	for token := range strings.FieldsFuncSeq(text, func(r rune) bool { return r >= 0x80 || !ascii.IsLower(byte(r)) && !ascii.IsUpper(byte(r)) }) {
		lowercase, start := strings.ToLower(token), 0
		for i := 1; i < len(token); i++ {
			if ascii.IsUpper(token[i]) && (ascii.IsLower(token[i-1]) || i+1 < len(token) && ascii.IsLower(token[i+1])) {
				words, start = append(words, lowercase[start:i]), i
			}
		}
		words = append(words, lowercase[start:])
	}
	return words
}

// evidenceWords contains the words of an [EffectEvidence].
type evidenceWords struct {
	name, summary []string
	// localName is the end of name after its namespace: "list" in "users.list" and in "Users_List".
	localName []string
	// path has the words of all literal segments, and lastSegment those of the last one.
	path, lastSegment []string
}

func splitEvidence(evidence EffectEvidence) evidenceWords {
	words := evidenceWords{name: splitWords(evidence.Name), summary: splitWords(evidence.summary)}
	separators := "./:"
	if strings.ToLower(evidence.Name) != evidence.Name {
		separators += "_" // in snake case it separates words, not a namespace
	}
	words.localName = splitWords(evidence.Name[strings.LastIndexAny(evidence.Name, separators)+1:])
	// A custom method ("/items:search", "/users.list") counts as a segment, and a format extension does not.
	path := strings.TrimSuffix(evidence.path, ".json")
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == ':' || r == '.' }) {
		if literal := splitWords(segment); len(literal) > 0 && !strings.Contains(segment, "{") {
			words.path, words.lastSegment = append(words.path, literal...), literal
		}
	}
	return words
}

// hasReadVerb reports whether a name or summary uses a read word as a verb.
func hasReadVerb(words []string) bool {
	if len(words) == 0 {
		return false
	}
	for i, word := range words[1:] {
		if readVerbs[word] && !determiners[words[i]] {
			return true
		}
	}
	return containsVerb(readVerbs, words[0]) || containsVerb(leadingReadVerbs, words[0])
}

// indicatesRead reports whether the path, and independently the name or summary, describe a read.
func (w evidenceWords) indicatesRead(description string) bool {
	if len(w.lastSegment) != 1 || !readSegments[w.lastSegment[0]] {
		return false
	}
	// "Filter" means either selecting items or deriving a new resource; only the description distinguishes them.
	isAdditiveVerb := func(word string) bool { return containsVerb(additiveVerbs, word) }
	if w.lastSegment[0] == "filter" && slices.ContainsFunc(splitWords(description), isAdditiveVerb) {
		return false
	}
	return (hasReadVerb(w.name) || hasReadVerb(w.localName) || hasReadVerb(w.summary)) && len(w.findWriteVerbs()) == 0 &&
		!slices.ContainsFunc(w.path, func(word string) bool { return deletionVerbs[word] })
}

// findWriteVerbs returns the write verbs of the name, then those of the summary, without a final "s".
func (w evidenceWords) findWriteVerbs() []string {
	var verbs []string
	for _, words := range [][]string{w.name, w.localName, w.summary} {
		for i, word := range words {
			isVerb := additiveVerbs[word] || deletionVerbs[word] || writeVerbs[word]
			if i == 0 || conjunctions[words[i-1]] {
				isVerb = containsVerb(additiveVerbs, word) || containsVerb(deletionVerbs, word) ||
					containsVerb(writeVerbs, word) || containsVerb(leadingWriteVerbs, word)
			}
			if isVerb {
				verbs = append(verbs, strings.TrimSuffix(word, "s"))
			}
		}
	}
	return verbs
}

// hasCreateVerb reports whether the first write verb is a create verb, and no deletion verb is used as a verb too:
// "createCancelRequest" creates, but "upload_cancel" and "addOrRemoveLabels" do not.
func (w evidenceWords) hasCreateVerb() bool {
	verbs := w.findWriteVerbs()
	if len(verbs) == 0 || !additiveVerbs[verbs[0]] && verbs[0] != "upload" {
		return false
	}
	for _, words := range [][]string{w.name, w.localName, w.summary, w.lastSegment} {
		for i, word := range words {
			// "upload", "register" and the "add" of "add-on" may be the object of a later verb.
			isVerbPosition := i == 0 || conjunctions[words[i-1]] || i == len(words)-1 || verbs[0] != "create"
			if isVerbPosition && containsVerb(deletionVerbs, word) {
				return false
			}
		}
	}
	return true
}

func (w evidenceWords) hasDestructiveWord() bool {
	return slices.ContainsFunc(slices.Concat(w.name, w.summary, w.path), func(word string) bool {
		return scopeWords[word] || containsVerb(deletionVerbs, word) ||
			slices.ContainsFunc(deletionStems, func(stem string) bool { return strings.Contains(word, stem) })
	})
}
