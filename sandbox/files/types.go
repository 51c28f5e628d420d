package files

import (
	"cmp"
	"slices"
	"strings"

	"gatehouse/sandbox/fault"
)

const ruleTypes = "downloads.types"

var (
	// signedTypes always begin in a way that can be recognised.
	signedTypes = []string{
		"pdf", "zip", "xlsx", "xlsm", "docx", "docm", "pptx", "pptm", "odt", "ods", "odp", "epub", "xls", "doc", "ppt", "rtf",
		"png", "jpg", "gif", "webp", "bmp", "tiff", "heic", "avif", "gz", "bz2", "xz", "zst", "7z", "rar", "tar",
		"mp3", "mp4", "wav", "webm", "parquet", "sqlite", "exe", "msi", "jar", "apk",
	}
	textTypes  = []string{"txt", "csv", "tsv", "json", "jsonl", "ndjson", "xml", "md", "log", "yaml", "ics", "vcf", "html", "svg"}
	imageTypes = []string{"png", "jpg", "gif", "webp"}
)

// usualExtension gives one spelling to each type that has several.
func usualExtension(extension string) string {
	switch extension = strings.ToLower(extension[strings.LastIndexByte(extension, '.')+1:]); extension {
	case "jpeg", "jpe", "jfif":
		return "jpg"
	case "tif":
		return "tiff"
	case "htm":
		return "html"
	case "yml":
		return "yaml"
	case "tgz":
		return "gz"
	}
	return extension
}

// namedType returns the type that a name claims, or "" if it has no extension.
// It fails if types does not list it.
func namedType(name string, types []string) (string, error) {
	_, ending := splitName(name)
	for _, listed := range types {
		if strings.HasSuffix(strings.ToLower(name), "."+strings.ToLower(listed)) ||
			!strings.Contains(listed, ".") && usualExtension(listed) == usualExtension(ending) {
			return usualExtension(listed), nil
		}
	}
	if ending == "" {
		return "", nil
	}
	return "", refuse(ruleTypes, fault.Denied, "%s files are not among those allowed (%s). Get it in one of those formats, or ask the person to add this one",
		strings.ToLower(ending), cmp.Or(strings.Join(types, ", "), "none"))
}

// judge returns the name under which a file may be kept, if its name and its
// content agree on a listed type.
func judge(name string, found content, types []string) (string, error) {
	claimed, err := namedType(name, types)
	switch {
	case err != nil:
		return "", err
	case claimed == "":
		return nameByContent(name, found, types)
	case found.fits(claimed):
		return name, nil
	case slices.Contains(imageTypes, claimed) && slices.Contains(imageTypes, found.extension):
		stem, _ := splitName(name) // sites often serve a PNG as a JPEG
		return nameByContent(stem, found, types)
	case found.extension == "html":
		return "", refuse(ruleTypes, fault.Denied, "it is named as %s, but is a web page, perhaps an error or a sign-in form. Open its address to see", claimed)
	}
	return "", refuse(ruleTypes, fault.Denied, "it is named as %s, but its content is %s. Do not try it under another name; tell the person", claimed, found.words())
}

func nameByContent(stem string, found content, types []string) (string, error) {
	candidates := []string{found.extension}
	if found.inert {
		candidates = append(candidates, "txt")
	}
	for _, extension := range candidates {
		if claimed, _ := namedType("."+extension, types); claimed != "" {
			return stem + "." + extension, nil
		}
	}
	return "", refuse(ruleTypes, fault.Denied, "its content is %s, which is not among the types allowed (%s). Get it in one of those formats, or tell the person",
		found.words(), cmp.Or(strings.Join(types, ", "), "none"))
}

// fits reports whether a file of the claimed type can have this content.
func (c content) fits(claimed string) bool {
	switch {
	case c.extension == claimed:
		return true
	case c.inert:
		return !slices.Contains(signedTypes, claimed)
	case c.mediaType == "application/x-ole-storage": // its kind may be told only far into the file
		return claimed == "xls" || claimed == "doc" || claimed == "ppt"
	case c.mediaType == "application/octet-stream":
		return !slices.Contains(signedTypes, claimed) && !slices.Contains(textTypes, claimed)
	}
	return false
}

func (c content) words() string {
	switch {
	case c.inert:
		return "text"
	case c.mediaType == "application/octet-stream":
		return "binary data of no known type"
	}
	return cmp.Or(c.extension, c.mediaType)
}
