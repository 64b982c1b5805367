package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// helpAnnotation stores a flag's topic title, placeholder and PerAPI value, in that order.
const helpAnnotation = "gateway-help"

// HelpSection is the documentation of one topic. Title is empty for the flags of a single command.
type HelpSection struct {
	Title, Description string
	Flags              []FlagHelp
}

// FlagHelp is the documentation of one flag.
type FlagHelp struct {
	Synopsis string // such as "-o, --output FILE"
	Usage    string
	Default  string // empty for a zero value
	PerAPI   bool
}

func annotateFlag(flag *Flag, topicTitle string) {
	flag.parsed.Annotations = map[string][]string{helpAnnotation: {topicTitle, flag.Placeholder, strconv.FormatBool(flag.PerAPI)}}
}

// GroupFlags returns the non-empty help sections for the flags of a command, its own flags first.
func GroupFlags(flags *pflag.FlagSet) []HelpSection {
	sections := []HelpSection{{}}
	for _, topic := range topics {
		sections = append(sections, HelpSection{Title: topic.title, Description: topic.description})
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		annotation := flag.Annotations[helpAnnotation]
		if flag.Name == "help" || flag.Name == "version" {
			return
		} else if annotation == nil { // defined by cobra
			annotation = make([]string, 3)
		}
		help := FlagHelp{Synopsis: strings.TrimSpace("--" + flag.Name + " " + annotation[1]), Usage: flag.Usage, PerAPI: annotation[2] == "true"}
		if flag.Shorthand != "" {
			help.Synopsis = "-" + flag.Shorthand + ", " + help.Synopsis
		}
		if !slices.Contains([]string{"[]", "false", "0", "0s"}, flag.DefValue) {
			help.Default = flag.DefValue
		}
		section := &sections[slices.IndexFunc(sections, func(section HelpSection) bool { return section.Title == annotation[0] })]
		section.Flags = append(section.Flags, help)
	})
	return slices.DeleteFunc(sections, func(section HelpSection) bool { return section.Flags == nil })
}
