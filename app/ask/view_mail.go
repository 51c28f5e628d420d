package ask

import (
	"slices"
	"strings"

	"gatehouse/app/ask/readable"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// readMails returns each request's mail, or nil where it is not one.
func readMails(requests []guard.ShownRequest) []*readable.Mail {
	mails := make([]*readable.Mail, len(requests))
	for i, r := range requests {
		mails[i] = readable.Gmail(r)
	}
	return mails
}

// describeMails says to whom they go. The title keeps the account or host, since
// any server can have a path like Gmail's.
func (v *View) describeMails(requests []guard.ShownRequest, mails []*readable.Mail) {
	var recipients []string
	files, certain := 0, true
	for _, mail := range mails {
		if mail == nil {
			continue
		}
		recipients, files = append(recipients, mail.Recipients...), files+mail.Attachments
		if mail.Problem != "" {
			certain = false
			v.factAs(Warning, say.Text("Warning"), say.Text("Not shown as a mail, so its recipients are not known: %s", mail.Problem))
		}
	}
	if len(recipients) > 0 && certain {
		v.fact(say.Text("Mail to"), listRecipients(recipients))
	}
	if files > 0 {
		v.fact(say.Text("Attached"), say.Count(files, "%d file", "%d files"))
	}
	switch first := mails[0]; {
	case first == nil:
	case len(mails) == 1 && first.Action == readable.Draft:
		v.Title = say.Text("Save a draft through %s?", places(requests))
	case len(mails) == 1 && first.Action == readable.Store:
		v.Title = say.Text("Store a mail through %s?", places(requests))
	case len(mails) == 1:
		v.Title = say.Text("Send a mail through %s?", places(requests))
	case !slices.ContainsFunc(mails, func(m *readable.Mail) bool { return m == nil || m.Action != readable.Send }):
		v.Title = say.Count(len(mails), "Send %d mail through %s?", "Send %d mails through %s?", places(requests))
	}
}

func (v *View) describeMail(mail *readable.Mail, source, number string) {
	for i, block := range mail.Blocks {
		if i == 0 && mail.Problem == "" {
			v.list(block.Label+number, source, block.Text)
		} else {
			v.section(block.Label, source, block.Text)
		}
	}
}

// listRecipients cuts no address short, since its end says whose it is.
func listRecipients(addresses []string) string {
	const room = 300
	text := ""
	if len(addresses) > 1 {
		text = say.Count(len(addresses), "%d recipient", "%d recipients") + ": "
	}
	for i, address := range addresses {
		if len(text)+len(address) > room {
			return text + say.Text("%d not named here", len(addresses)-i)
		}
		text += address + ", "
	}
	return strings.TrimSuffix(text, ", ")
}

// mailSummary is what a one-line summary says of the mails in some requests.
func mailSummary(mails []*readable.Mail) (text string) {
	for _, mail := range mails {
		switch {
		case mail == nil:
		case mail.Problem != "":
			text += "; a mail that cannot be read: " + plain.Line(mail.Problem)
		case len(mail.Recipients) == 0:
			text += "; a mail with no recipient" + subjectOf(mail)
		default:
			text += "; a mail to " + listRecipients(mail.Recipients) + subjectOf(mail)
		}
	}
	return text
}

func subjectOf(mail *readable.Mail) string {
	return `, subject "` + strings.ReplaceAll(plain.Clip(mail.Subject, 200), `"`, `\"`) + `"`
}
