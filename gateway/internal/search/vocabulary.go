package search

import (
	"cmp"
	_ "embed"
	"strings"
	"sync"
)

const (
	stopWords = `a an the this that these those of for to in on at by with from into onto about as and or but
		is are was were be been being am do does did has have had it its their them they there here you your we our us
		can could should would will shall may might must please want need let how what which when where why whether
		all any some each every one two another other just also so if than then via using use s t d ll up out off down
		given specific specified particular single certain existing something anything thing things right`

	questionWords = `what which who whom whose when where why is are was were does did has have am whether`

	// These may precede the verb of a request: "how do I", "then I'd also like to".
	preambleWords = `how do can could would should will must i we you d ll want need like wish to please also first next now
		bulk batch`

	genericNouns = `list details information info`

	// An unknown first word of a query is a verb if one of these follows it.
	determiners = `a an the this that my our someone somebody me it up out off down back all two several`

	// A particle forms a phrasal verb with the preceding word, as in "sign up".
	particles = `up out off down back in on rid away`
)

// Generic verbs specify only the requested action. They count through the operation's action, and have a low weight as
// terms.
const (
	genericGet    = `get fetch retrieve read show view see display look look-up return describe inspect obtain tell check`
	genericList   = `list enumerate browse`
	genericCreate = `create make add new insert post set-up spin-up`
	genericUpdate = `update change edit modify patch put set alter adjust`
	genericDelete = `delete remove destroy erase drop discard get-rid take-off take-out take-down take-away tear-down`
)

// Specific verbs count as terms, and also imply the action of an equivalent operation with another name, such as an
// update for "rename".
const (
	specificGet    = `download count gather collect`
	specificDerive = `preview export compare render calculate estimate validate verify test analyze analyse evaluate
		assess identify determine predict simulate`
	specificList   = `search find query`
	specificCreate = `register generate open start begin launch provision define submit send write compose
		upload publish invite place book schedule buy purchase order attach save record initiate grant establish
		build import file leave assign subscribe join trigger run request copy duplicate clone comment reply log
		give take allocate reserve draft raise pay install connect enroll sign-up back-up kick-off`
	specificUpdate = `rename move mark replace configure enable disable turn toggle switch close reopen archive resize
		scale correct fix increase decrease extend activate deactivate complete resolve overwrite mute pause resume
		grow shrink upgrade downgrade block unblock turn-on turn-off`
	specificDelete = `cancel revoke clear purge kick terminate detach dismiss withdraw stop wipe forget deregister kill
		disconnect invalidate uninstall`
)

//go:embed synonyms.txt
var synonyms string

// A verbClass is the action that a verb denotes, and whether the verb is generic.
type verbClass struct {
	action    action
	isGeneric bool
}

// A vocabulary contains the word lists above as lookup tables. Only synonyms uses stems: "activity" has the stem of
// "activate", but is not a verb.
type vocabulary struct {
	stopWords, questionWords, determiners, particles map[string]bool
	preambleWords, conjunctions, genericNouns        map[string]bool
	phrases                                          map[string]bool // each as one word: "signup"
	verbs                                            map[string]verbClass
	synonyms                                         map[string][]string
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		stopWords: newWordSet(stopWords), questionWords: newWordSet(questionWords), determiners: newWordSet(determiners), particles: newWordSet(particles),
		preambleWords: newWordSet(preambleWords), conjunctions: newWordSet(conjunctions), genericNouns: newWordSet(genericNouns),
		phrases: map[string]bool{}, verbs: map[string]verbClass{}, synonyms: map[string][]string{},
	}
	for list, class := range map[string]verbClass{
		genericGet: {actionGet, true}, specificGet: {actionGet, false}, specificDerive: {actionDerive, false},
		genericList: {actionList, true}, specificList: {actionList, false},
		genericCreate: {actionCreate, true}, specificCreate: {actionCreate, false},
		genericUpdate: {actionUpdate, true}, specificUpdate: {actionUpdate, false},
		genericDelete: {actionRemove, true}, specificDelete: {actionRemove, false},
	} {
		for _, word := range v.parseWordList(list) {
			v.verbs[word] = class
		}
	}
	for line := range strings.Lines(synonyms) {
		if !strings.HasPrefix(line, "#") {
			v.addSynonyms(line)
		}
	}
	return v
})

// parseWordList returns the words of list, and records the hyphenated ones in phrases.
func (v *vocabulary) parseWordList(list string) []string {
	words := strings.Fields(list)
	for i, word := range words {
		if first, second, ok := strings.Cut(word, "-"); ok {
			words[i] = first + second
			v.phrases[words[i]] = true
		}
	}
	return words
}

// addSynonyms adds a line of synonyms.txt.
func (v *vocabulary) addSynonyms(line string) {
	group, suggested, oneWay := strings.Cut(line, ":")
	if !oneWay {
		suggested = group
	}
	for _, word := range v.parseWordList(group) {
		for _, other := range v.parseWordList(suggested) {
			v.synonyms[stemWord(word)] = append(v.synonyms[stemWord(word)], stemWord(other))
		}
	}
}

// lookupInflectedVerb looks up a verb that may be in the third person, as in "Modifies a volume".
func (v *vocabulary) lookupInflectedVerb(word string) verbClass {
	return cmp.Or(
		v.verbs[strings.TrimSuffix(word, "s")],
		v.verbs[strings.TrimSuffix(word, "es")],
		v.verbs[strings.TrimSuffix(word, "ies")+"y"],
	)
}

// lookupGerund returns the class of the verb whose gerund is word: "fetching", "retrieving", "submitting".
func (v *vocabulary) lookupGerund(word string) verbClass {
	root, isGerund := strings.CutSuffix(word, "ing")
	if !isGerund || root == "" {
		return verbClass{}
	}
	return cmp.Or(v.verbs[root], v.verbs[root+"e"], v.verbs[root[:len(root)-1]])
}

// lookupPhrasalVerb returns the one word for a verb and its particle, in lower case:
// "shutdown" for "shuts" and "down".
func (v *vocabulary) lookupPhrasalVerb(verb, particle string) (string, bool) {
	particle = strings.TrimSuffix(particle, "s") // "sign-ins"
	if !v.particles[particle] {
		return "", false
	}
	if joined := verb + particle; v.phrases[joined] {
		return joined, true
	}
	joined := stemWord(verb) + particle
	return joined, v.phrases[joined]
}

func newWordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
