package config

var loadingTopic = topic{title: "Spec loading", listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "overlay", Placeholder: "FILE", Usage: "OpenAPI Overlay to apply to the spec",
		Target: &s.API.Overlays, Scope: ScopeDocument, Path: FilePath, Bundle: BundleOmit, PerAPI: true, EntryFirst: true, CheckShared: rejectSharing,
	}, {
		Name: "allow-ref", Placeholder: "DIRECTORY|ORIGIN", Usage: "additional directory or origin allowed for $ref",
		Target: &s.API.AllowRefs, Scope: ScopeDocument, Path: DirectoryPath, Bundle: BundleOmit, PerAPI: true,
	}, {
		Name: "reload", Usage: "reload a spec when its file or URL changes",
		Target: &s.Options.Watch, Default: true, Scope: ScopeServer,
	}, {
		Name: "poll-interval", Placeholder: "DURATION", Usage: "polling interval for a spec URL (default 2s on loopback, else 5m)",
		Target: &s.Options.PollInterval, Scope: ScopeServer,
	}}
}}
