package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

type licenseText struct{ name, content string }

var (
	licenseFile = regexp.MustCompile(`(?i)^((un)?licen[sc]e|copying|copyright|notice|patents)([-_.].*)?$`)
	// These ship too, but do not state the module's own terms.
	otherTerms     = regexp.MustCompile(`(?i)/|^notice|^patents|3rd|third`)
	spdxIdentifier = regexp.MustCompile(`SPDX-License-Identifier: *([\w.+-]+(?: (?:OR|AND|WITH) [\w.+-]+)*)`)
	copyleft       = regexp.MustCompile(`(?i)(general|mozilla)\s+public\s+licen|\b[AL]?GPL\b`)
	notLetters     = regexp.MustCompile(`[^a-z0-9]+`)
)

// knownLicenses are those that Gatehouse can ship under its own, each with words that only it has.
var knownLicenses = []struct{ id, has, lacks string }{
	{id: "Apache-2.0", has: "apache license version 2 0"},
	{id: "BSD-2-Clause", has: "redistributions in binary form must reproduce", lacks: "endorse or promote"},
	{id: "BSD-3-Clause", has: "endorse or promote products derived from this software"},
	{id: "ISC", has: "distribute this software for any purpose with or without fee is hereby granted provided that"},
	{id: "MIT", has: "software is furnished to do so subject to the following conditions"},
	{id: "MIT-0", has: "mit no attribution"},
	{id: "Unlicense", has: "free and unencumbered software released into the public domain"},
}

func findLicenseTexts(top string, folders []string) ([]licenseText, error) {
	module := os.DirFS(top)
	var names []string
	for _, folder := range folders {
		entries, err := fs.ReadDir(module, folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && licenseFile.MatchString(name) && path.Ext(name) != ".go" {
				names = append(names, path.Join(folder, name))
			}
		}
	}
	return readLicenseTexts(module, names)
}

func readLicenseTexts(folder fs.FS, names []string) ([]licenseText, error) {
	var texts []licenseText
	for _, name := range names {
		content, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		texts = append(texts, licenseText{name, strings.Trim(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")})
	}
	return texts, nil
}

// identifyLicense returns a module's terms as an SPDX expression, or "" if they are not known.
// Several licences are taken to apply together, unless the module itself states a choice.
func identifyLicense(texts []licenseText) string {
	var ids []string
	stated, binds := "", false
	for _, t := range texts {
		if otherTerms.MatchString(t.name) {
			continue
		}
		found := knownLicensesIn(t.content)
		if line := spdxIdentifier.FindStringSubmatch(t.content); line != nil && len(found) > 0 && stated == "" {
			stated = line[1]
		}
		ids, binds = append(ids, found...), binds || copyleft.MatchString(t.content)
	}
	switch isChoice := strings.Contains(stated, " OR ") && !strings.Contains(stated, " AND "); {
	case binds && !isChoice: // a known licence beside it covers only some of the code
		return ""
	case stated != "":
		return stated
	}
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), " AND ")
}

func knownLicensesIn(content string) (ids []string) {
	words := notLetters.ReplaceAllString(strings.ToLower(content), " ")
	for _, known := range knownLicenses {
		if strings.Contains(words, known.has) && (known.lacks == "" || !strings.Contains(words, known.lacks)) {
			ids = append(ids, known.id)
		}
	}
	return ids
}
