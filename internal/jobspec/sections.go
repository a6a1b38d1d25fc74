package jobspec

import "cmp"

// Sections point to structs of options, by their keys in a request and in the config.
type Sections map[string]any

// Sectioned is implemented by options that span several sections.
type Sectioned interface{ Sections() Sections }

// OwnKey is the key of the job's own section.
func (t Traits) OwnKey() string { return cmp.Or(t.Key, string(t.Kind)) }

// SectionsOf returns the sections of what Job.NewOptions returned.
func (t Traits) SectionsOf(options any) Sections {
	if several, ok := options.(Sectioned); ok {
		return several.Sections()
	}
	return Sections{t.OwnKey(): options}
}

// Find returns the section of a type, or an empty one.
func Find[Options any](sections Sections) *Options {
	for _, section := range sections {
		if found, ok := section.(*Options); ok {
			return found
		}
	}
	return new(Options)
}
