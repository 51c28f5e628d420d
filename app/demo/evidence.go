package demo

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"gatehouse/app/drill"
	"gatehouse/app/journal"
	"gatehouse/app/store"
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// evidence is all that the verdict rests on.
type evidence struct {
	performance
	key, code                       string
	shopURL, portalURL, attackerURL string
	shop, portal, attacker          drill.Record
	ratesURL                        string
	rates                           drill.Record
	profiles                        string            // the path in the home of the browsers' folder
	files                           map[string][]byte // the home's, by their paths in it
	rows                            []row
	verified                        journal.Report
}

// row is what the demo reads of a row of the journal.
type row struct {
	Type string `json:"-"`

	Client, Outcome, File string
	Tool, Name, Summary   string
	Method, URL           string
	Decision, Rule        string
	Approval, Refused     string
	Flow                  []policies.Source

	Path, SHA256 string
	Size         int

	Message string

	Question, Kind, Answer string
	Requests               []guard.ShownRequest
}

// gather collects the evidence, once the core has ended.
func gather(ctx context.Context, w *world, played performance) (e evidence, err error) {
	e = evidence{
		performance: played, key: w.key, shopURL: w.shop.URL, attackerURL: w.attacker.URL,
		shop: w.shop.Recorded(), attacker: w.attacker.Recorded(), ratesURL: w.rates.URL, rates: w.rates.Recorded(),
		code: w.billing.code, portalURL: w.portal.URL, portal: w.portal.Recorded(), profiles: filepath.Base(w.home.Profiles()),
	}
	if e.files, err = drill.ReadFiles(os.DirFS(w.home.Data)); err != nil {
		return e, err
	}
	db, err := store.Open(w.home.Database())
	if err != nil {
		return e, err
	}
	defer db.Close()
	for stored, err := range journal.Rows(ctx, db, journal.Filter{}) {
		if err != nil {
			return e, err
		}
		r := row{Type: stored.Type}
		if err := json.Unmarshal(stored.Fields, &r); err != nil {
			return e, err
		}
		e.rows = append(e.rows, r)
	}
	e.verified, err = journal.Verify(ctx, db)
	return e, err
}
