package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// bigID is the first integer that a JavaScript number rounds.
const bigID int64 = 1<<53 + 1

// numbered returns rows whose field counts up from first, and those numbers as text.
func numbered(field string, first int64, count int) (rows []args, ids []string) {
	for id := first; len(rows) < count; id++ {
		rows, ids = append(rows, args{field: id}), append(ids, fmt.Sprint(id))
	}
	return rows, ids
}

func daysBetween(from, to string) int {
	first, _ := time.Parse(time.DateOnly, from) // a bad date gives a span that no stand-in takes
	last, _ := time.Parse(time.DateOnly, to)
	return int(last.Sub(first).Hours() / 24)
}

func firstWeek() args { return args{"from": "2026-12-01", "to": "2026-12-07"} }

func TestStarterSkillsForWildberries(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	market := w.withAccounts("", "wb=wildberries")[0]
	order := func(id int64, day, changed string) args {
		return args{"nmId": id, "date": day + "T12:00:00", "lastChangeDate": changed + "T13:00:00"}
	}
	operation(market, "GET /api/v1/supplier/orders", func(r *http.Request, _ noBody) any {
		last := []args{order(bigID, "2026-12-01", "2026-12-08"), order(2, "2026-12-07", "2026-12-08"), order(3, "2026-12-08", "2026-12-08"), order(4, "2026-12-02", "2026-12-09")}
		switch r.FormValue("dateFrom") {
		case "2026-11-30": // a reply that is cut among the rows of one moment
			return append(slices.Repeat([]args{order(1, "2026-11-01", "2026-12-01")}, 50000), last[0])
		case "2026-12-01", "2026-12-08T13:00:00":
			return last
		}
		return errors.New("wrong dateFrom")
	})
	open, openIDs := numbered("id", 1, 4)
	answered, answeredIDs := numbered("id", 11, 7)
	operation(market, "GET /api/v1/feedbacks", func(r *http.Request, _ noBody) any {
		all, known := map[string][]args{"false": open, "true": answered}[r.FormValue("isAnswered")]
		if !known || r.FormValue("skip") == "" || r.FormValue("dateFrom") != "1796072400" || r.FormValue("dateTo") != "1796677199" {
			return errors.New("wrong query: " + r.URL.RawQuery)
		}
		page, _ := pageOf(all, r.FormValue("skip"), r.FormValue("take"))
		return args{"data": args{"feedbacks": page}, "error": false}
	})
	operation(market, "GET /adv/v1/upd", func(r *http.Request, _ noBody) any {
		days := daysBetween(r.FormValue("from"), r.FormValue("to")) + 1
		if days < 1 || days > 31 {
			return errors.New("wrong period")
		}
		return []args{{"updSum": days, "updTime": r.FormValue("from")}}
	})
	person, bot := w.serve(), w.agent()
	orders := []string{fmt.Sprint(bigID), "2", "4"}
	bot.wantPaged("wildberries.orders", firstWeek(), "orders", "nmId", orders)
	wantSame(t, len(bot.skill("wildberries.orders", args{"from": "2026-11-30", "to": "2026-12-07"}).returned()["orders"].([]any)), len(orders))
	bot.wantPaged("wildberries.reviews", firstWeek(), "reviews", "id", slices.Concat(openIDs, answeredIDs))
	bot.wantPaged("wildberries.reviews", args{"from": "2026-12-01", "to": "2026-12-07", "unanswered": true}, "reviews", "id", openIDs)
	bot.wantPaged("wildberries.spend", args{"from": "2026-10-01", "to": "2026-12-07"}, "charges", "updTime", []string{"2026-10-01", "2026-11-01", "2026-12-02"})
	bot.skill("wildberries.spend", args{"from": "2026-10-01", "to": "2026-12-07", "limit": 1}).ok(`"total":68`, `"more":true`)
	person.wantAsked(0)
}

func TestStarterSkillsForOzon(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	servers := w.withAccounts("", "ozon=ozon-seller", "ads=ozon-performance")
	fbs, fbsIDs := numbered("order_id", bigID, 7)
	fbo, fboIDs := numbered("order_id", 1, 9)
	for path, all := range map[string][]args{"/v3/posting/fbs/list": fbs, "/v2/posting/fbo/list": fbo} {
		operation(servers[0], "POST "+path, func(_ *http.Request, body args) any {
			if asJSON(body["filter"]) != `{"since":"2026-11-30T21:00:00.000Z","to":"2026-12-07T20:59:59.999Z"}` || body["limit"].(float64) > 1000 || body["offset"] == nil {
				return errors.New("wrong body: " + asJSON(body))
			}
			page, next := pageOf(all, body["offset"], body["limit"])
			if strings.Contains(path, "fbo") {
				return args{"result": page}
			}
			return args{"result": args{"postings": page, "has_next": next != ""}}
		})
	}
	reviews, reviewIDs := numbered("id", 0, 400)
	for i, review := range reviews { // one an hour, back from 10 hours after the week's end
		review["published_at"] = time.Date(2026, 12, 8, 6, 0, 0, 0, time.UTC).Add(-time.Duration(i) * time.Hour)
	}
	operation(servers[0], "POST /v1/review/list", func(_ *http.Request, body args) any {
		if limit := body["limit"].(float64); limit < 20 || limit > 100 || body["sort_dir"] != "DESC" || body["last_id"] == "200" {
			return errors.New("wrong body, or a page past the period: " + asJSON(body))
		}
		page, next := pageOf(reviews, body["last_id"], body["limit"])
		return args{"reviews": page, "has_next": next != "", "last_id": next}
	})
	operation(servers[1], "GET /api/client/statistics/expense/json", func(r *http.Request, _ noBody) any {
		if r.URL.RawQuery != "dateFrom=2026-12-01&dateTo=2026-12-07" {
			return errors.New("wrong period")
		}
		return args{"rows": []args{{"id": "1", "moneySpent": "1 234,10", "bonusSpent": "0,00"}, {"id": "2", "moneySpent": "0,1"}, {"id": "3", "moneySpent": "0,1"}}}
	})
	person, bot := w.serve(), w.agent()
	bot.wantPaged("ozon-seller.orders", firstWeek(), "orders", "order_id", slices.Concat(fbsIDs, fboIDs))
	bot.wantPaged("ozon-seller.orders", args{"to": "2026-12-07", "scheme": "fbo"}, "orders", "order_id", fboIDs)
	bot.wantPaged("ozon-seller.reviews", firstWeek(), "reviews", "id", reviewIDs[10:10+7*24])
	bot.wantPaged("ozon-performance.spend", firstWeek(), "charges", "moneySpent", []string{"1234.1", "0.1", "0.1"})
	bot.skill("ozon-performance.spend", firstWeek()).ok(`"total":1234.3,`)
	person.wantAsked(0)
}

func serveYandexShops(market *server) {
	operation(market, "GET /v2/campaigns", func(*http.Request, noBody) any {
		return args{"campaigns": []args{{"id": 1, "business": args{"id": bigID}}, {"id": 2, "business": args{"id": bigID}}}}
	})
}

func TestStarterSkillsForYandexMarket(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	market := w.withAccounts("", "ym=yandex-market")[0]
	serveYandexShops(market)
	paged := func(r *http.Request, list string, all []args) any {
		if limit, _ := strconv.Atoi(r.FormValue("limit")); limit < 1 || limit > 50 {
			return errors.New("wrong limit")
		}
		page, next := pageOf(all, r.FormValue("pageToken"), r.FormValue("limit"))
		return args{list: page, "paging": args{"nextPageToken": next}}
	}
	orders, orderIDs := numbered("orderId", bigID, 2*67) // two a day, from 2 October
	type dates struct{ CreationDateFrom, CreationDateTo string }
	operation(market, fmt.Sprintf("POST /v1/businesses/%d/orders", bigID), func(r *http.Request, body struct{ Dates dates }) any {
		first, end := daysBetween("2026-10-02", body.Dates.CreationDateFrom), daysBetween("2026-10-02", body.Dates.CreationDateTo)
		if first < 0 || end <= first || end-first > 30 || 2*end > len(orders) {
			return errors.New("wrong period")
		}
		return paged(r, "orders", orders[2*first:2*end])
	})
	reviews, reviewIDs := numbered("feedbackId", bigID, 60)
	operation(market, "POST /v2/businesses/7/goods-feedback", func(r *http.Request, body args) any {
		if asJSON(body) != `{"dateTimeFrom":"2026-11-30T20:59:59.999Z","dateTimeTo":"2026-12-07T21:00:00.000Z","reactionStatus":"NEED_REACTION"}` {
			return errors.New("wrong body: " + asJSON(body))
		}
		return args{"status": "OK", "result": paged(r, "feedbacks", reviews)}
	})
	person, bot := w.serve(), w.agent()
	bot.wantPaged("yandex-market.orders", args{"from": "2026-10-02", "to": "2026-12-07"}, "orders", "orderId", orderIDs)
	bot.wantPaged("yandex-market.reviews", args{"to": "2026-12-07", "business_id": 7, "unanswered": true}, "reviews", "feedbackId", reviewIDs)
	person.wantAsked(0)
}

func TestStarterSkillsSaveAYandexReportOnlyFromAnAllowedHost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	market, storage := w.withAccounts("", "ym=yandex-market")[0], newServer(t)
	serveYandexShops(market)
	var workbook bytes.Buffer
	archive := zip.NewWriter(&workbook)
	for _, name := range []string{"[Content_Types].xml", "xl/workbook.xml"} {
		_, err := archive.Create(name)
		must(t, err)
	}
	must(t, archive.Close())
	storage.mux.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(workbook.Bytes()) })
	operation(market, "POST /v2/reports/{kind}/generate", func(r *http.Request, _ noBody) any {
		return args{"status": "OK", "result": args{"reportId": r.PathValue("kind")}}
	})
	var looks atomic.Int32
	operation(market, "GET /v2/reports/info/{id}", func(r *http.Request, _ noBody) any {
		switch {
		case r.PathValue("id") == "shelf-statistics":
			return args{"result": args{"status": "DONE", "subStatus": "NO_DATA"}}
		case r.PathValue("id") != "boost-consolidated":
			return args{"result": args{"status": "FAILED", "subStatus": "TOO_LARGE"}}
		case looks.Add(1) <= 2:
			return args{"result": args{"status": "PROCESSING"}}
		}
		return args{"result": args{"status": "DONE", "file": storage.URL + "/report"}}
	})
	bot := w.agent()
	bot.skill("yandex-market.spend", args{"to": "2026-12-07", "wait": 0}).ok(`"ready":false,"report_id":"boost-consolidated"`)
	market.wantPosts(t, fmt.Sprintf(`{"businessId":%d,"dateFrom":"2026-12-01","dateTo":"2026-12-07"}`, bigID))
	bot.skill("yandex-market.spend", args{"report": "shelves"}).ok(`"file":null`)
	bot.skill("yandex-market.spend", args{"report": "banners"}).fails("script_error", "TOO_LARGE")
	bot.skill("yandex-market.spend", args{"report": "shows-boost"}).fails("script_error", "TOO_LARGE")
	bot.skill("yandex-market.spend", args{"report_id": "boost-consolidated"}).fails("denied", storage.host())
	wantSame(t, len(storage.received("")), 0)

	w.write("policies/reports.toml", fmt.Sprintf("version = 1\n[network]\ninternal = [%q, %q]\nallow = [\"GET %s\"]\n[services.ym]\nshare_with = [%[3]q]\n",
		market.host(), storage.host(), storage.URL))
	w.agent("--policy", "reports").skill("yandex-market.spend", nil).
		ok(`"path":"downloads/spend-boost-consolidated.xlsx"`, fmt.Sprintf("%x", sha256.Sum256(workbook.Bytes())))
	wantSame(t, storage.received("")[0].header.Get("Authorization"), "")
}
