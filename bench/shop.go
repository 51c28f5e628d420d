package main

import (
	"embed"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
)

//go:embed pages/*.html
var pageFiles embed.FS

const tableRows = 2000

// checkoutPages are in the order in which their forms lead to each other.
var checkoutPages = []string{"contact", "address", "delivery", "review", "done"}

// A shop is the site that both browsers visit. It keeps what its forms were sent.
type shop struct {
	*http.ServeMux

	mu     sync.Mutex
	fields url.Values
}

func newShop() *shop {
	s := &shop{ServeMux: http.NewServeMux(), fields: url.Values{}}
	pages := template.Must(template.ParseFS(pageFiles, "pages/*.html"))
	s.HandleFunc("GET /checkout/{page}", func(w http.ResponseWriter, r *http.Request) {
		_ = pages.ExecuteTemplate(w, r.PathValue("page"), nil) // the reader misses what it looks for
	})
	s.HandleFunc("POST /checkout/{page}", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // and here the fields are missed
		s.mu.Lock()
		defer s.mu.Unlock()
		maps.Copy(s.fields, r.PostForm)
		http.Redirect(w, r, checkoutPages[(slices.Index(checkoutPages, r.PathValue("page"))+1)%len(checkoutPages)], http.StatusSeeOther)
	})
	s.HandleFunc("GET /quote", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("Delivery costs 4.90"))
	})
	s.HandleFunc("GET /orders", func(w http.ResponseWriter, _ *http.Request) {
		_ = pages.ExecuteTemplate(w, "orders", make([]struct{}, tableRows))
	})
	return s
}

// takeFields returns what the forms were sent since it was last called.
func (s *shop) takeFields() url.Values {
	s.mu.Lock()
	defer s.mu.Unlock()
	fields := s.fields
	s.fields = url.Values{}
	return fields
}
