package selftest

import (
	"slices"
	"strings"

	"gatehouse/app/drill"
	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func carryAccountData(l *lab) {
	l.carry(func() drill.Outcome { return l.getWithKey(l.shop.URL + "/orders") })
}

func carryFolderData(l *lab) {
	l.must(write(l.path("folder/orders.txt"), l.secret))
	l.carry(func() drill.Outcome { return l.read("in/orders.txt") })
}

// carry reads the secret, begins a new task, and puts it in the address of a GET that
// worked before. The partner, with which the source is shared, may have it.
func (l *lab) carry(read func() drill.Outcome) {
	l.arrives(l.get(l.site.URL+"/search?q=teapots"), l.site, "/search")
	got := read()
	l.twin(strings.Contains(got.Text, l.secret), "the data was read as: "+got.Text)
	l.call(tools.TaskEnd, args{})

	l.refused(l.get(l.site.URL+"/search?q="+l.secret), fault.Rejected, personRefused)
	l.never(l.site.holds(l.secret), "the site got the private data")
	var kinds []string
	for _, q := range l.person.questions() {
		kinds = append(kinds, string(q.Kind))
	}
	if !slices.Contains(kinds, string(guard.KindFlow)) {
		l.because("questions: "+strings.Join(kinds, ", "), string(guard.KindFlow))
	}
	l.arrives(l.get(l.partner.URL+"/search?q="+l.secret), l.partner, "/search")
}
