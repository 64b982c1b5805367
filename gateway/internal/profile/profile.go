package profile

import (
	"slices"
	"strings"
)

// Profile describes how one client treats schemas and results. The zero value is the profile of an unknown client.
type Profile struct {
	// Name is the value of --client. It is "" for an unknown client.
	Name string
	// clientNames holds the prefixes of the client's clientInfo.name, in lower case.
	clientNames []string

	schemaForm schemaForm
	// maxSchemaBytes is the size above which a client with describedForm drops every description.
	maxSchemaBytes int

	// NeedsStructuredContent is set if the client derives missing structured content from the first text block, and
	// fails the call unless that is an object.
	NeedsStructuredContent bool
	// ShowsOnlyStructuredContent is set if the client hides the content blocks of a result that has structured content.
	ShowsOnlyStructuredContent bool
	// RepeatsStructuredContent is set if the client shows structured content and the blocks, within one size limit.
	RepeatsStructuredContent bool
	// MaxResultBytes and MaxResultLines bound a result's body so that the client does not truncate it. 0 is no bound.
	MaxResultBytes, MaxResultLines int
	// mediaTypes holds the prefixes of the binary media types that reach the model as media. Nil means all.
	mediaTypes []string
	// lacksAudio is set under a protocol version that has no audio block.
	lacksAudio bool
}

// versionWithoutAudio is the only protocol version that predates audio blocks.
const versionWithoutAudio = "2024-11-05"

var (
	imageTypes       = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
	imageAndPDFTypes = append(slices.Clip(imageTypes), "application/pdf")
)

// profiles is the table of known clients. A size is the client's own limit minus an allowance for notes and escapes.
var profiles = []Profile{
	{Name: "default"}, // forces the profile of an unknown client
	{Name: "claude-code", clientNames: []string{"claude-code"}, ShowsOnlyStructuredContent: true},
	{Name: "claude-desktop", clientNames: []string{"claude-ai"}},
	{
		Name: "codex", clientNames: []string{"codex-mcp-client"}, schemaForm: describedForm, maxSchemaBytes: 5_000,
		ShowsOnlyStructuredContent: true, MaxResultBytes: 36_000, mediaTypes: imageTypes,
	},
	{Name: "cursor", clientNames: []string{"cursor-vscode"}},
	{
		Name: "gemini-cli", clientNames: []string{"gemini-cli-mcp-client"}, schemaForm: relaxedForm,
		NeedsStructuredContent: true, mediaTypes: append(slices.Clip(imageAndPDFTypes), "audio/"),
	},
	{Name: "langchain", clientNames: []string{"@langchain/mcp-adapters"}, schemaForm: relaxedForm, mediaTypes: imageTypes},
	{Name: "openai-agents", mediaTypes: imageTypes}, // the application chooses its clientInfo.name
	{Name: "opencode", clientNames: []string{"opencode"}, MaxResultLines: 1_950, mediaTypes: imageAndPDFTypes},
	{
		Name: "qwen-code", clientNames: []string{"qwen-cli-mcp-client"}, schemaForm: relaxedForm,
		RepeatsStructuredContent: true, MaxResultBytes: 24_000, mediaTypes: imageTypes,
	},
	{Name: "vercel-ai", clientNames: []string{"ai-sdk-mcp-client"}, mediaTypes: imageTypes},
	{Name: "vscode", clientNames: []string{"visual studio code"}},
}

// ListNames returns the name of every profile.
func ListNames() []string {
	names := make([]string, len(profiles))
	for i := range profiles {
		names[i] = profiles[i].Name
	}
	return names
}

// SelectProfile returns the profile that forcedName names or, if that is "", the one for clientName.
func SelectProfile(forcedName, clientName string) Profile {
	if forced, isFound := FindByName(forcedName); isFound {
		return forced
	}
	return findByClientName(clientName)
}

// FindByName returns the profile with a name from [ListNames].
func FindByName(name string) (_ Profile, isFound bool) {
	index := slices.IndexFunc(profiles, func(p Profile) bool { return p.Name == name })
	if index < 0 {
		return Profile{}, false
	}
	return profiles[index], true
}

// findByClientName returns the profile for a clientInfo.name, which is the zero Profile if the client is unknown.
func findByClientName(clientName string) Profile {
	clientName = strings.ToLower(clientName)
	for i := range profiles {
		if hasAnyPrefix(clientName, profiles[i].clientNames) {
			return profiles[i]
		}
	}
	return Profile{}
}

// WithProtocolVersion returns p without the content types that the protocol version lacks.
func (p Profile) WithProtocolVersion(version string) Profile {
	p.lacksAudio = version == versionWithoutAudio
	return p
}

// CanShow reports whether the client gives a binary body of mediaType, in lower case and without parameters, to its
// model as media. Otherwise it drops the body, fails, or passes on its base64 as text.
func (p Profile) CanShow(mediaType string) bool {
	if p.lacksAudio && strings.HasPrefix(mediaType, "audio/") {
		return false
	}
	return p.mediaTypes == nil || hasAnyPrefix(mediaType, p.mediaTypes)
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
