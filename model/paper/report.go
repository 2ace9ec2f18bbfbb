package paper

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"snowface/model/eval"
)

// Table is rows of cells under a header.
type Table struct {
	Name   string // of its place in a page
	Header []string
	Rows   [][]string
	Parts  int // how many parts give it rows
	Given  int // how many have
}

// Figure is a named chart.
type Figure struct {
	Name string
	eval.Chart
}

// Report is what some experiments found.
type Report struct {
	Tables  []*Table
	Figures []Figure
}

// table starts a table to which so many parts give rows.
func (r *Report) table(name string, parts int, header ...string) *Table {
	t := &Table{Name: name, Header: header, Parts: parts, Given: 1}
	r.Tables = append(r.Tables, t)
	return t
}

func (t *Table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// include joins tables and figures that have the same name.
func (r *Report) include(other *Report) {
	for _, t := range other.Tables {
		if i := slices.IndexFunc(r.Tables, func(own *Table) bool { return own.Name == t.Name }); i >= 0 {
			r.Tables[i].Rows = append(r.Tables[i].Rows, t.Rows...)
			r.Tables[i].Given++
		} else {
			r.Tables = append(r.Tables, t)
		}
	}
	for _, f := range other.Figures {
		if i := slices.IndexFunc(r.Figures, func(own Figure) bool { return own.Name == f.Name }); i >= 0 {
			r.Figures[i].Curves = append(r.Figures[i].Curves, f.Curves...)
		} else {
			r.Figures = append(r.Figures, f)
		}
	}
}

func (t *Table) markdown() string {
	var text strings.Builder
	for _, cells := range append([][]string{t.Header, slices.Repeat([]string{"---"}, len(t.Header))}, t.Rows...) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
	}
	return text.String()
}

// Markdown returns every table under its name.
func (r *Report) Markdown() string {
	var text strings.Builder
	for _, t := range r.Tables {
		fmt.Fprintf(&text, "## %s\n\n%s\n", t.Name, t.markdown())
	}
	return text.String()
}

// SaveFigures writes each chart into dir, as papers-NAME.png.
func (r *Report) SaveFigures(dir string) error {
	for _, f := range r.Figures {
		if err := f.Save(filepath.Join(dir, "papers-"+f.Name+".png")); err != nil {
			return err
		}
	}
	return nil
}

// Fill puts each table between a page's comments "table NAME" and "end".
func (r *Report) Fill(page string) (string, error) {
	for _, t := range r.Tables {
		if t.Given < t.Parts {
			return "", fmt.Errorf("table %s would lose rows: run its other part too", t.Name)
		}
		start, end := "<!-- table "+t.Name+" -->", "<!-- end -->"
		before, rest, _ := strings.Cut(page, start)
		old, after, found := strings.Cut(rest, end)
		if !found || strings.Contains(old, "<!--") {
			return "", fmt.Errorf("no lines %s and %s to put a table between", start, end)
		}
		page = before + start + "\n" + t.markdown() + end + after
	}
	return page, nil
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// count writes a number with commas between its thousands.
func count(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
