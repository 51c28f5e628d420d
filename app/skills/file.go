package skills

import (
	"encoding/json"
	"errors"
	"strings"

	"gatehouse/internal/plain"
)

// What Gatehouse knows about a skill follows its code, so that a line number in
// an error is right both for the code as it was given and for the file.
const (
	trailerMark    = "\n\n// Gatehouse skill, format 1\n"
	descriptionKey = "// description: "
	marksKey       = "// marks: "
)

// lineBreaks changes no meaning: JavaScript reads all three alike, even in a template.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// File returns the text of the skill's file.
func (s Skill) File() string {
	text := s.Code + trailerMark + descriptionKey + s.Description + "\n"
	if len(s.Marks) > 0 {
		marks, _ := json.Marshal(s.Marks) // strings always encode, and with no line break
		text += marksKey + string(marks) + "\n"
	}
	return text
}

// parse reads a skill's file. In one written by hand, the comment at the top
// is the description.
func parse(text string) (Skill, error) {
	text = lineBreaks.Replace(text)
	at := strings.LastIndex(text, trailerMark)
	if at < 0 {
		return Skill{Code: text, Description: leadingComment(text)}, nil
	}
	skill := Skill{Code: text[:at]}
	for line := range strings.Lines(text[at+len(trailerMark):]) {
		if description, ok := strings.CutPrefix(line, descriptionKey); ok {
			skill.Description = oneLine(description)
		} else if marks, ok := strings.CutPrefix(line, marksKey); ok {
			if json.Unmarshal([]byte(marks), &skill.Marks) != nil {
				return Skill{}, errors.New("its line of marks is damaged; if the skill quotes no private data, delete that line")
			}
		} else if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			// A person has added code below the trailer, and it must not be lost.
			skill.Code = text
		}
	}
	return skill, nil
}

func leadingComment(text string) string {
	text = strings.TrimSpace(text)
	var words []string
	if block, ok := strings.CutPrefix(text, "/*"); ok {
		block, _, _ = strings.Cut(block, "*/")
		for line := range strings.Lines(block) {
			words = append(words, strings.TrimLeft(line, "* \t"))
		}
	}
	for line := range strings.Lines(text) {
		comment, ok := strings.CutPrefix(line, "//")
		if !ok {
			break
		}
		words = append(words, comment)
	}
	return plain.Prefix(oneLine(strings.Join(words, " ")), maxDescription)
}

// oneLine makes a description fit in a line comment, which it then cannot leave.
func oneLine(text string) string { return plain.Line(strings.Join(strings.Fields(text), " ")) }
