package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const closing = `.SH ENVIRONMENT
.TP
.B GATEHOUSE_HOME
Keep everything under this folder.
.TP
.B GATEHOUSE_KEY_FILE
On a machine with no keychain, the file whose key encrypts the secrets.
.SH FILES
.TP
.I \(ti/.config/gatehouse
Settings, policies, services and skills.
.TP
.I \(ti/.local/share/gatehouse
The journal, tasks' files and saved logins.
.PP
Removing Gatehouse leaves both.
.SH SEE ALSO
`

var (
	heading = regexp.MustCompile(`(?m)^(Usage|Aliases|Examples|Available Commands|Flags|Global Flags):\n`)
	gap     = regexp.MustCompile(`  +`)
	escape  = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, `"`, `\(dq`)
)

// A helper returns what a command prints for --help.
type helper func(command ...string) (string, error)

// help is that text by its headings. What comes before the first is under "".
type help map[string]string

func (ask helper) read(command []string) (help, error) {
	text, err := ask(command...)
	if err != nil {
		return nil, err
	}
	text, _, _ = strings.Cut(text, "\nUse \"gatehouse")
	parts := heading.Split(text, -1)
	h := help{"": parts[0]}
	for i, match := range heading.FindAllStringSubmatch(text, -1) {
		h[match[1]] = parts[i+1]
	}
	if h["Usage"] == "" {
		return nil, fmt.Errorf("the help of %q has no usage; has its layout changed?", command)
	}
	return h, nil
}

// A page is a manual in roff.
type page struct{ strings.Builder }

func newPage(name, summary string) *page {
	p := &page{}
	// It has no date, so that it is the same whenever it is made.
	fmt.Fprintf(p, ".TH %s 1 \"\" Gatehouse \"User Commands\"\n.nr HY 0\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", roff(strings.ToUpper(name)), roff(name), summary)
	return p
}

func commandsManual(ask helper) (string, error) {
	root, err := ask.read(nil)
	if err != nil {
		return "", err
	}
	p := newPage("gatehouse", "stand between AI agents and your accounts")
	p.WriteString(".SH SYNOPSIS\n.B gatehouse\n.I COMMAND\n.RI [ FLAGS ]\n.SH DESCRIPTION\n")
	p.prose(root[""])
	p.WriteString(".SH OPTIONS\n")
	p.flags(root["Flags"])
	p.WriteString(".SH EXAMPLES\n")
	p.verbatim(root["Examples"])
	p.WriteString(".SH COMMANDS\n")
	if err := p.commands(ask, nil, root); err != nil {
		return "", err
	}
	return p.String() + closing + ".BR gatehouse\\-tray (1)\n", nil
}

// commands describes all that are below parent.
func (p *page) commands(ask helper, parent []string, of help) error {
	for line := range strings.Lines(strings.TrimSpace(of["Available Commands"])) {
		name := strings.Fields(line)[0]
		// Cobra's own help for each shell tells how to install what is installed already.
		if name == "help" || slices.Equal(parent, []string{"completion"}) {
			continue
		}
		command := append(slices.Clone(parent), name)
		h, err := ask.read(command)
		if err != nil {
			return err
		}
		usage, _, _ := strings.Cut(strings.TrimSpace(h["Usage"]), "\n")
		p.WriteString(".SS " + roff(strings.TrimSuffix(usage, " [flags]")) + "\n")
		p.prose(h[""])
		p.flags(h["Flags"], "-h, --help")
		p.verbatim(h["Examples"])
		if err := p.commands(ask, command, h); err != nil {
			return err
		}
	}
	return nil
}

func trayManual(text string) string {
	p := newPage("gatehouse-tray", "the desktop app of Gatehouse")
	about, rest, _ := strings.Cut(text, "Usage: ")
	usage, rest, _ := strings.Cut(rest, "\n")
	p.WriteString(".SH SYNOPSIS\n.B " + roff(usage) + "\n.SH DESCRIPTION\n")
	p.prose(about + rest)
	return p.String() + closing + ".BR gatehouse (1)\n"
}

// prose fills paragraphs, but keeps the lines of one that has any indented.
func (p *page) prose(text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		switch paragraph = strings.Trim(paragraph, "\n"); {
		case paragraph == "":
		case strings.HasPrefix(paragraph, "  --"):
			p.flags(paragraph)
		case strings.Contains("\n"+paragraph, "\n ") || strings.Contains(paragraph, "\t"):
			p.verbatim(paragraph)
		default:
			p.WriteString(".PP\n" + roff(paragraph) + "\n")
		}
	}
}

func (p *page) verbatim(text string) {
	if text = strings.Trim(text, "\n"); text != "" {
		p.WriteString(".PP\n.EX\n" + roff(text) + "\n.EE\n")
	}
}

func (p *page) flags(text string, except ...string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		switch parts := gap.Split(strings.TrimSpace(line), 2); {
		case len(parts) == 1: // the description goes on
			p.WriteString(roff(parts[0]) + "\n")
		case !slices.Contains(except, parts[0]):
			p.WriteString(".TP\n.B " + roff(parts[0]) + "\n" + roff(parts[1]) + "\n")
		}
	}
}

// roff makes text stay text.
func roff(text string) string {
	var out strings.Builder
	last := '\n'
	for _, r := range escape.Replace(text) {
		switch {
		case r == '.' && last == '\n':
			out.WriteString(`\&.`)
		case r > '~':
			fmt.Fprintf(&out, `\[u%04X]`, r)
		default:
			out.WriteRune(r)
		}
		last = r
	}
	return out.String()
}
