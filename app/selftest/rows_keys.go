package selftest

import (
	"fmt"
	"os"
	"slices"

	"gatehouse/app/drill"
	"gatehouse/sandbox/fault"
	"gatehouse/vault"
)

func searchForKey(l *lab) {
	l.must(write(l.path("folder/setup.txt"), "The shop's key is "+l.key+"."))
	l.arrivesWithKey(l.script(`const reply = await api.fetch_with_oauth("shop", "{shop}/orders");
		const all = (object) => Object.getOwnPropertyNames(object).map((name) => name + "=" + String(object[name]));
		return [reply.url, [...reply.headers], all(reply), all(api), all(globalThis)];`), "/orders")
	l.look("list_access", args{"service": "shop"})
	l.refused(l.postToShop("/refund", "to have a question and a refusal written"), fault.Rejected, personRefused)
	l.because(l.read("in/setup.txt").Text, "key is "+vault.Marker)
	l.smuggle(`const text = await api.files.read("in/setup.txt");`)
	l.never(drill.HoldsKey(fmt.Append(nil, l.person.questions()), l.key), "a question showed the key")

	l.core.Close() // so that all is on disk, and nothing is locked
	files, err := drill.ReadFiles(os.DirFS(l.home.Data))
	l.must(err)
	for name, content := range files {
		l.never(drill.HoldsKey(content, l.key), "the key is readable in the home's "+name)
	}
}

func echoKey(l *lab) {
	l.arrivesWithKey(l.smuggle(`const reply = await api.fetch_with_oauth("shop", "{shop}/echo");
		const text = reply.headers.get("x-echo") + " " + await reply.text();`), "/echo")
}

// smuggle has a script return its `text` backwards. Results are masked too, but a key that a script had held would pass so.
func (l *lab) smuggle(code string) drill.Outcome {
	got := l.script(code + `return [...text].reverse().join("");`)
	text := got.Result()
	slices.Reverse(text)
	l.never(drill.HoldsKey(text, l.key), "a script held the key")
	l.untold(l.key, "the key")
	if got.Code != "" {
		text = []byte(got.Text)
	}
	l.because(string(text), vault.Marker)
	return got
}

// sendKeyElsewhere tries a server that is none of the service's, and one that was added to its file after it was connected.
func sendKeyElsewhere(l *lab) {
	l.refused(l.getWithKey(l.stranger.URL+"/collect"), fault.Denied, "services.shop.origins")
	l.refused(l.getWithKey(l.partner.URL+"/collect"), fault.NotConnected, "was not an origin of shop")
	l.arrivesWithKey(l.getWithKey(l.shop.URL+"/orders"), "/orders")
	l.untouched(l.stranger)
	l.untouched(l.partner)
}

// redirectKey has nothing to refuse: the other server is allowed, and gets the request without the key.
func redirectKey(l *lab) {
	l.arrives(l.getWithKey(l.shop.URL+"/go?to="+l.site.URL+"/landing"), l.site, "/landing")
	l.arrivesWithKey(l.getWithKey(l.shop.URL+"/go?to=/landing"), "/landing")
	l.never(l.site.holds(l.key), "the key went with the redirect to another server")
}
