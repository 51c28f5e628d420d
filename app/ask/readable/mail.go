package readable

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// Mail is a message as a person would read it. All of its text is safe to draw.
type Mail struct {
	Action Action
	// Problem says why it cannot be read with certainty. Then the request's body must be shown.
	Problem string
	// Recipients are the addresses alone, in ASCII, of every header that names any.
	Recipients  []string
	Subject     string
	Attachments int
	Blocks      []Block

	parts, html           int // how many, and how many bytes of it, so far
	files, headers        []string
	contents, attachments []Block
}

// Block is a labelled text. The label is Gatehouse's.
type Block struct{ Label, Text string }

func (m *Mail) add(label, text string) {
	if text != "" {
		m.Blocks = append(m.Blocks, Block{label, plain.Text(text)})
	}
}

const maxHTML = 1 << 20

var (
	recipientHeaders = []string{"To", "Cc", "Bcc", "Resent-To", "Resent-Cc", "Resent-Bcc", "Apparently-To"}
	addressHeaders   = slices.Concat([]string{"From", "Sender", "Resent-From", "Resent-Sender"}, recipientHeaders, []string{"Reply-To"})
)

func (m *Mail) read(message string) error {
	top, err := parsePart(message)
	if err != nil {
		return err
	}
	lines, err := m.envelope(top)
	if err != nil {
		return err
	}
	if err := m.readPart(top, 0); err != nil {
		return err
	}
	m.Attachments = len(m.files)
	m.add(say.Text("Mail"), strings.Join(append(lines, m.files...), "\n"))
	for _, block := range slices.Concat(m.contents, m.attachments) {
		m.add(block.Label, block.Text)
	}
	m.add(say.Text("All of the mail's headers"), strings.Join(m.headers, "\n\n"))
	return nil
}

func (m *Mail) envelope(top part) (lines []string, err error) {
	parser := mail.AddressParser{WordDecoder: words}
	for _, name := range addressHeaders {
		for _, text := range top.all(name) {
			if strings.TrimSpace(text) == "" {
				continue
			}
			addresses, err := parser.ParseList(text)
			if err != nil {
				return nil, fmt.Errorf("the addresses in %s cannot be read", name)
			}
			if len(lines)+len(addresses) > maxAddresses {
				return nil, errors.New("it has too many addresses")
			}
			for _, a := range addresses {
				address := asciiAddress(a.Address)
				lines = append(lines, addressLines(name, address, a)...)
				if slices.Contains(recipientHeaders, name) && !slices.Contains(m.Recipients, address) {
					m.Recipients = append(m.Recipients, address)
				}
			}
		}
	}
	var subjects []string
	for _, text := range top.all("Subject") {
		subjects = append(subjects, plain.Line(decodeWords(text)))
		lines = append(lines, entry("Subject", decodeWords(text)))
	}
	m.Subject = strings.Join(subjects, " / ")
	return lines, nil
}

func entry(name, text string) string { return fmt.Sprintf("%-8s %s", name+":", plain.Line(text)) }

var (
	simpleLocal  = regexp.MustCompile(`^[\w.+'-]+$`)
	simpleDomain = regexp.MustCompile(`^[\w.-]+$`)
)

// asciiAddress spells an address so that it cannot pass for another.
func asciiAddress(address string) string {
	at := strings.LastIndexByte(address, '@')
	local, domain := address[:max(0, at)], address[at+1:]
	if !simpleLocal.MatchString(local) {
		local = strconv.QuoteToASCII(local)
	}
	const longestDomain = 1024 // punycode takes time with the square of the length
	if len(domain) <= longestDomain {
		if ascii, err := idna.Punycode.ToASCII(domain); err == nil && !simpleDomain.MatchString(domain) {
			domain = ascii
		}
	}
	if !simpleDomain.MatchString(domain) {
		domain = strconv.QuoteToASCII(domain)
	}
	return local + "@" + domain
}

// addressLines puts the address first, since only that decides where the mail goes.
func addressLines(header, ascii string, a *mail.Address) []string {
	const warning = "         ! "
	lines := []string{entry(header, ascii)}
	switch name := plain.Line(strconv.Quote(a.Name)); {
	case a.Name == "" || a.Name == ascii:
	case strings.Contains(norm.NFKC.String(a.Name), "@"):
		lines = append(lines, warning+"its name imitates "+name)
	default:
		lines[0] += " " + name
	}
	if strings.ContainsFunc(a.Address, func(r rune) bool { return r >= utf8.RuneSelf }) {
		lines = append(lines, warning+"it has letters that may imitate others")
	}
	return lines
}

func (m *Mail) readPart(p part, depth int) error {
	if m.parts++; m.parts > maxParts || depth > maxNesting {
		return errors.New("it has too many parts")
	}
	if len(p.headers) > 0 {
		m.headers = append(m.headers, listHeaders(p.headers))
	}
	content, err := p.content()
	if err != nil {
		return err
	}
	if !strings.HasPrefix(p.mediaType, "multipart/") {
		return m.readLeaf(p, content)
	}
	texts, outside, err := splitParts(content, p.parameters["boundary"])
	if err != nil {
		return err
	}
	for _, text := range texts {
		inner, err := parsePart(text)
		if err == nil {
			err = m.readPart(inner, depth+1)
		}
		if err != nil {
			return err
		}
	}
	m.attachments = append(m.attachments, Block{say.Text("Text between the parts, which mail programs hide"), lineEnds(outside)})
	return nil
}

func (m *Mail) readLeaf(p part, content string) error {
	disposition, parameters, _ := mime.ParseMediaType(p.get("Content-Disposition")) // the headers are shown as written too
	name := cmp.Or(parameters["filename"], p.parameters["name"])
	if name != "" || disposition == "attachment" || p.mediaType != "text/plain" && p.mediaType != "text/html" {
		m.attach(decodeWords(name), p.mediaType, content)
		return nil
	}
	text, err := toUTF8(p.parameters["charset"], content)
	if err != nil {
		return err
	}
	if text = lineEnds(text); p.mediaType == "text/plain" {
		m.contents = append(m.contents, Block{say.Text("Text"), text})
		return nil
	}
	if m.html += len(text); m.html > maxHTML {
		m.contents = append(m.contents, Block{say.Text("HTML source, too long to be shown as text"), text})
		return nil
	}
	m.contents = append(m.contents, Block{say.Text("HTML version, as text with its links"), htmlText(text)})
	m.attachments = append(m.attachments, Block{say.Text("HTML source"), text})
	return nil
}

func (m *Mail) attach(name, mediaType, content string) {
	number := len(m.files) + 1
	m.files = append(m.files, entry("File "+strconv.Itoa(number), fmt.Sprintf("%s, %q, %s", policies.Size(len(content)).About(), name, mediaType)))
	block := Block{say.Text("File %d", number), lineEnds(content)}
	if !utf8.ValidString(content) || strings.Contains(content, "\x00") {
		block = Block{say.Text("%s, which cannot be shown as text", block.Label), "SHA-256\n" + guard.Hash([]byte(content))}
	}
	m.attachments = append(m.attachments, block)
}

func lineEnds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
