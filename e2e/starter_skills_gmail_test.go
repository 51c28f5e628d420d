package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"mime"
	"net/http"
	"net/mail"
	"slices"
	"strings"
	"testing"
)

const (
	gmailPath  = "/gmail/v1/users/me"
	invoicePDF = "%PDF-1.4\n\xfb\xff\xfe\x00 invoice\n%%EOF\n"
)

func mailHeaders(pairs ...string) (headers []args) {
	for pair := range slices.Chunk(pairs, 2) {
		headers = append(headers, args{"name": pair[0], "value": pair[1]})
	}
	return headers
}

func mailText(contentType, content string, headers ...string) args {
	mimeType, _, _ := strings.Cut(contentType, ";")
	return args{
		"mimeType": mimeType, "filename": "", "headers": mailHeaders(append(headers, "Content-Type", contentType)...),
		"body": args{"size": len(content), "data": base64.URLEncoding.EncodeToString([]byte(content))},
	}
}

// serveGmail makes s a mailbox, and returns its messages' ids in order.
func serveGmail(s *server) []string {
	apart := map[string]string{"pdf": invoicePDF, "exe": "MZ\x90\x00\x03\x00\x00\x00", "long": "Kept apart."}
	file := func(part, name, mimeType, id string) args {
		return args{"partId": part, "filename": name, "mimeType": mimeType, "body": args{"attachmentId": id, "size": len(apart[id])}}
	}
	payloads := map[string]args{
		"plain": mailText("text/plain; charset=windows-1251", "\xcf\xf0\xe8\xe2\xe5\xf2\r\n",
			"From", `"Doe, Ann" <ann@example.com>`, "subject", "=?koi8-r?B?896j1A==?= =?utf-8?Q?_=E2=84=967?=",
			"Message-Id", "<2@example.com>", "References", "<1@example.com>"),
		"relabelled": mailText("text/plain; charset=koi8-r", "Привет",
			"From", "eve@example.com", "Subject", "=?utf-8?Q?Hi=0D=0ABcc:_spy@example.com?=", "Message-ID", "<3@example.com>\r\nBcc: spy@example.com"),
		"html": mailText("text/html", `<html><head><title>T</title><style>p>b{color:red}</style></head><!-- <p>no</p> --><p title="a>b">Caf&eacute;`+"\n"+
			`&amp; 1 < 2 &#x1F600;</p><ul><li><a href="https://example.com/?a=1&amp;b=2">Pay</a></li></ul><script>if (a<b) no()</script>`),
		"long": file("", "", "text/plain", "long"),
		"mixed": {"mimeType": "multipart/mixed", "parts": []args{
			{"mimeType": "multipart/alternative", "parts": []args{mailText("text/html", "<b>Twice</b>"), mailText("text/plain", "See the invoice.")}},
			file("1", "счёт.pdf", "application/pdf", "pdf"), file("2", "setup.exe", "application/octet-stream", "exe"), file("3", "fake.pdf", "application/pdf", "exe"),
		}},
	}
	ids := []string{"plain", "relabelled", "html", "long", "mixed"}
	operation(s, "GET "+gmailPath+"/messages", func(r *http.Request, _ noBody) any {
		if r.FormValue("q") == "from:a+b@example.com & nothing" {
			return args{"resultSizeEstimate": 0}
		}
		page, next := pageOf(ids, r.FormValue("pageToken"), 2) // a page may be short
		var messages []args
		for _, id := range page {
			messages = append(messages, args{"id": id, "threadId": "t-" + id})
		}
		return args{"messages": messages, "nextPageToken": next}
	})
	operation(s, "GET "+gmailPath+"/messages/{id}", func(r *http.Request, _ noBody) any {
		id := r.PathValue("id")
		payload := payloads[id]
		if r.FormValue("format") == "metadata" {
			headers, _ := payload["headers"].([]args)
			payload = args{"headers": slices.DeleteFunc(slices.Clone(headers), func(header args) bool {
				return !slices.ContainsFunc(r.Form["metadataHeaders"], func(name string) bool { return strings.EqualFold(name, header["name"].(string)) })
			})}
		}
		return args{"id": id, "threadId": "t-" + id, "internalDate": "1798192800000", "snippet": "It&#39;s here", "labelIds": []string{"INBOX"}, "payload": payload}
	})
	operation(s, "GET "+gmailPath+"/messages/{id}/attachments/{part}", func(r *http.Request, _ noBody) any {
		return mailText("", apart[r.PathValue("part")])["body"]
	})
	operation(s, "POST "+gmailPath+"/messages/send", func(*http.Request, noBody) any { return args{"id": "sent", "threadId": "t-sent"} })
	operation(s, "POST "+gmailPath+"/drafts", func(_ *http.Request, draft struct{ Message *gmailMessage }) any {
		if draft.Message == nil {
			return errors.New("a draft needs a message")
		}
		return args{"id": "r-1", "message": args{"id": "drafted", "threadId": "t-drafted"}}
	})
	return ids
}

type gmailMessage struct{ Raw, ThreadID string }

// letter is a message as Go's own mail reader sees it.
type letter struct {
	mail.Header
	thread, subject, text string
}

func lastLetter(t *testing.T, s *server) letter {
	t.Helper()
	posts := s.received("POST")
	var body struct {
		gmailMessage
		Message *gmailMessage
	}
	must(t, json.Unmarshal([]byte(posts[len(posts)-1].body), &body))
	if body.Message != nil {
		body.gmailMessage = *body.Message
	}
	raw, err := base64.URLEncoding.DecodeString(body.Raw)
	must(t, err)
	for line := range strings.SplitSeq(string(raw), "\r\n") {
		if len(line) > 998 || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("mail cannot carry the line %q", line)
		}
	}
	message, err := mail.ReadMessage(strings.NewReader(string(raw)))
	must(t, err)
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	must(t, err)
	text, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, message.Body))
	must(t, err)
	return letter{message.Header, body.ThreadID, subject, string(text)}
}

func (l letter) people(name string) (people string) {
	list, _ := l.AddressList(name) // a header that cannot be read names nobody
	for _, address := range list {
		people += address.Name + "|" + address.Address + ";"
	}
	return people
}

func wantSame(t *testing.T, got, want any) {
	t.Helper()
	if asJSON(got) != asJSON(want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestStarterSkillsReadGmailWithoutAsking(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ids := serveGmail(w.withAccounts("", "work=gmail")[0])
	person, bot := w.serve(), w.agent()
	bot.wantPaged("gmail.search", args{}, "messages", "id", ids)
	bot.skill("gmail.search", nil).ok(`"subject":"Счёт №7"`, `"snippet":"It's here"`, `"date":"2026-12-25T10:00:00.000Z"`)
	bot.skill("gmail.search", args{"query": "from:a+b@example.com & nothing"}).ok(`"messages":[],"more":false`)
	for id, text := range map[string]string{
		"plain": "Привет", "relabelled": "Привет", "long": "Kept apart.", "mixed": "See the invoice.",
		"html": "Café & 1 < 2 😀\n\n- Pay (https://example.com/?a=1&b=2)",
	} {
		wantSame(t, bot.skill("gmail.read", args{"id": id}).returned()["text"], text)
	}
	bot.skill("gmail.read", args{"id": "mixed"}).ok(`{"part":"1","name":"счёт.pdf","type":"application/pdf"`)
	bot.skill("gmail.read", args{"id": "../drafts"}).fails("script_error", "input.id")

	bot.skill("gmail.save_attachment", args{"id": "plain"}).fails("script_error", "no attachment")
	bot.skill("gmail.save_attachment", args{"id": "mixed"}).fails("script_error", "input.part", "setup.exe")
	bot.skill("gmail.save_attachment", args{"id": "mixed", "part": "2"}).fails("denied", "downloads.types", ".exe files")
	bot.skill("gmail.save_attachment", args{"id": "mixed", "part": "3"}).fails("denied", "downloads.types", "named as pdf")
	bot.call("file_list", nil).ok(`"files":[]`)
	bot.skill("gmail.save_attachment", args{"id": "mixed", "part": "1"}).ok(`"path":"downloads/счёт.pdf"`, fmt.Sprintf("%x", sha256.Sum256([]byte(invoicePDF))))
	bot.call("file_list", nil).ok("downloads/счёт.pdf")
	person.wantAsked(0)
}

func TestStarterSkillsSendMailOnceAndOnlyAsWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	gmail := w.withAccounts("", "work=gmail")[0]
	serveGmail(gmail)
	person, bot := w.serve(), w.agent()
	for _, bad := range []struct{ key, value, says string }{
		{"subject", "Hi\r\nBcc: spy@example.com", "line break"}, {"to", "ann@example.com\nBcc: spy@example.com", "line break"},
		{"cc", "Ann\r <ann@example.com>", "line break"}, {"to", "ann@example.com <spy@example.com>", "not an address"},
		{"bcc", "ann", "not an address"}, {"to", "", "no recipient"},
	} {
		input := args{"to": "ann@example.com", "subject": "Hi", "text": "Hello"}
		input[bad.key] = bad.value
		bot.skill("gmail.send", input).fails("script_error", "input."+bad.key, bad.says)
	}
	finish := bot.start("run_skill", args{"name": "gmail.send", "input": args{"to": "ann@example.com", "subject": "No", "text": "No"}})
	person.answer(person.next("request"), "deny", "")
	finish().fails("rejected")
	gmail.wantPosts(t)

	bot.approved(person, "gmail.send", args{
		"to": `"Doe, Ann" <ann@example.com>, Борис Ёлкин <boris@example.com>`, "bcc": []string{"me@example.com"}, "subject": "Счёт №7 😀", "text": "Привет\n.\nBcc: x",
	}).ok(`"id":"sent"`)
	got := lastLetter(t, gmail)
	wantSame(t, []string{got.people("To"), got.people("Bcc"), got.subject, got.text, got.thread},
		[]string{"Doe, Ann|ann@example.com;Борис Ёлкин|boris@example.com;", "|me@example.com;", "Счёт №7 😀", "Привет\r\n.\r\nBcc: x", ""})
	person.wantAsked(2)
	wantSame(t, len(gmail.received("POST")), 1)

	bot.approved(person, "gmail.draft", args{"reply_to": "plain", "text": "Paid."}).ok(`"draft_id":"r-1"`)
	got = lastLetter(t, gmail)
	wantSame(t, []string{got.people("To"), got.subject, got.thread, got.Get("In-Reply-To"), got.Get("References")},
		[]string{"Doe, Ann|ann@example.com;", "Re: Счёт №7", "t-plain", "<2@example.com>", "<1@example.com> <2@example.com>"})

	// The headers of a message that is answered are a stranger's.
	bot.approved(person, "gmail.send", args{"reply_to": "relabelled", "text": "No."})
	got = lastLetter(t, gmail)
	wantSame(t, []string{got.people("To"), got.Get("Bcc"), got.subject, got.Get("In-Reply-To")},
		[]string{"|eve@example.com;", "", "Re: Hi Bcc: spy@example.com", "<3@example.com>"})
	person.wantAsked(4)
	wantSame(t, len(gmail.received("POST")), 3)
}

func TestStarterSkillsCarryAnySubjectAndText(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	gmail := w.withAccounts("", "work=gmail")[0]
	serveGmail(gmail)
	person, bot := w.serve(), w.agent()
	random := rand.New(rand.NewPCG(4, 4))
	bits := []string{"a", " ", `"`, ":", `\`, "=?utf-8?Q?x?=", "я", "€", "😀"}
	for i := range 18 {
		subject := "["
		for range random.IntN(1 + i*i*4) {
			subject += bits[random.IntN(1+i%len(bits))]
		}
		subject += "]"
		bot.approved(person, "gmail.draft", args{"subject": subject, "text": subject})
		got := lastLetter(t, gmail)
		wantSame(t, []string{got.subject, got.text}, []string{subject, subject})
	}
}

func TestStarterSkillsHandleLargeAndUnfinishedMail(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	gmail := w.withAccounts("", "work=gmail")[0]
	serveGmail(gmail)
	pdf := invoicePDF + strings.Repeat("\xfb", 12<<20)
	attached := mailText("application/pdf", pdf)
	attached["filename"] = "large.pdf"
	for id, payload := range map[string]args{
		"large":      attached,
		"newsletter": mailText("text/html", strings.Repeat(`<tr><td style="color:red">Привет,&nbsp;мир</td></tr>`, 5000)+"<p>The end"),
		"tags":       mailText("text/html", "Всё"+strings.Repeat(`<a b="`, 50000)),
		"comments":   mailText("text/html", "Всё"+strings.Repeat("<!--<style", 50000)),
	} {
		operation(gmail, "GET "+gmailPath+"/messages/"+id, func(*http.Request, noBody) any { return args{"id": id, "payload": payload} })
	}
	person, bot := w.serve(), w.agent()
	bot.skill("gmail.save_attachment", args{"id": "large"}).ok(fmt.Sprintf("%x", sha256.Sum256([]byte(pdf))))
	for id, end := range map[string]string{"newsletter": "Привет, мир\n\nThe end", "tags": "Всё", "comments": "Всё"} {
		bot.script(`return (await api.call("gmail.read", {id: "` + id + `"})).text.slice(-20)`).ok(`"result":` + asJSON(end))
	}
	text := strings.Repeat("Привет ", 50000)
	bot.approved(person, "gmail.draft", args{"subject": "Long", "text": text})
	if lastLetter(t, gmail).text != text {
		t.Error("a long text changed on its way")
	}
}
