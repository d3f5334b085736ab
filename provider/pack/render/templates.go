package render

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"unicode/utf8"
)

// renderer runs the templates of one request, one after the other.
type renderer struct {
	request  Request
	root     *pack
	files    *files
	result   *Result
	progress func(template string)

	// empty has the functions and options, and no template yet.
	empty *template.Template
	// defined holds what each pack's jobs and partials define.
	defined map[*pack]*template.Template
	dots    map[*pack]any
	// sources is the text of every parsed file.
	sources []string
	written int

	// running is the name of the template that runs now, and set what it can call.
	running   string
	set       *template.Template
	depth     int
	sawSecret bool
}

func (r *renderer) renderAll() error {
	r.empty = template.New("").Delims("[[", "]]").Option("missingkey=zero").Funcs(r.functions())
	r.defined, r.dots = map[*pack]*template.Template{}, map[*pack]any{}
	if r.request.Syntax == V1 {
		addDotsV1(r.dots, r.root)
	} else {
		addDots(r.dots, r.root)
	}
	packs := r.root.all()
	for _, p := range packs {
		r.defined[p] = clone(r.empty)
		if err := r.parse(r.defined[p], p, slices.Concat(p.partials, p.jobs)...); err != nil {
			return err
		}
	}
	for _, p := range packs {
		if err := r.renderJobs(p); err != nil {
			return err
		}
	}
	// nomad-pack deploys a pack whatever becomes of its other templates.
	hasJobs := slices.ContainsFunc(packs, func(p *pack) bool { return len(p.jobs) > 0 })
	for _, p := range packs {
		if err := r.renderAuxiliary(p); err != nil && !hasJobs {
			return err
		} else if err != nil {
			r.result.warn("Auxiliary files are left out: %s", err)
		}
	}
	if err := r.renderMessage(); err != nil {
		r.result.warn("The pack's message is left out: %s", err)
	}
	return nil
}

func (r *renderer) renderJobs(p *pack) error {
	set := r.visibleTo(p)
	for _, file := range p.jobs {
		switch text, err := r.run(set, p, file); {
		case errors.Is(err, errUnknown):
			r.result.UnknownJobs = append(r.result.UnknownJobs, r.running)
		case err != nil:
			return err
		case strings.TrimSpace(text) != "":
			r.result.Jobs[r.running] = text
			if strings.Contains(text, r.files.root+string(filepath.Separator)) || strings.Contains(text, r.files.root+`"`) {
				r.result.warn("%s holds the path of the pack's folder, so the job changes when it is deployed from another.", r.running)
			}
		}
	}
	return nil
}

func (r *renderer) renderAuxiliary(p *pack) error {
	if r.request.Deployment != nil || len(p.auxiliary) == 0 {
		return nil
	}
	set := r.visibleTo(p)
	if err := r.parse(set, p, p.auxiliary...); err != nil {
		return err
	}
	var problems []error
	for _, file := range p.auxiliary {
		text, err := r.run(set, p, file)
		if problems = append(problems, err); strings.TrimSpace(text) != "" {
			r.result.Auxiliary[r.running] = text
		}
	}
	return errors.Join(problems...)
}

func (r *renderer) renderMessage() error {
	if !r.root.hasMessage {
		return nil
	}
	set := r.visibleTo(r.root)
	err := r.parse(set, r.root, messageFile)
	if err == nil {
		r.result.Message, err = r.run(set, r.root, messageFile)
	}
	if r.result.MessageUnknown = errors.Is(err, errUnknown); r.result.MessageUnknown {
		return nil
	}
	return err
}

func clone(set *template.Template) *template.Template { return template.Must(set.Clone()) }

func (r *renderer) parse(set *template.Template, p *pack, files ...string) error {
	for _, file := range files {
		r.progress(p.templatePrefix + file)
		text, err := r.files.read(filepath.Join(p.dir, file))
		if err != nil {
			return err
		}
		r.sources = append(r.sources, text)
		if _, err := set.New(p.templatePrefix + file).Parse(withoutBOM(text)); err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), goPrefix))
		}
	}
	countCalls(set)
	return nil
}

// visibleTo returns the templates of all packs. Where two define one name, nomad-pack picks either.
// Here p's own wins, and otherwise that of the pack nearest to the root.
func (r *renderer) visibleTo(p *pack) *template.Template {
	set, packs := clone(r.empty), r.root.all()
	slices.Reverse(packs)
	for _, owner := range append(packs, p) {
		for _, t := range r.defined[owner].Templates() {
			if t.Tree != nil {
				template.Must(set.AddParseTree(t.Name(), t.Tree))
			}
		}
	}
	return set
}

// run returns the text of one file of a pack.
func (r *renderer) run(set *template.Template, p *pack, file string) (string, error) {
	r.running, r.set, r.depth, r.sawSecret = p.templatePrefix+file, set, 0, false
	r.progress(r.running)
	if r.request.AllUnknown {
		return "", errUnknown
	}
	if r.request.Syntax == V1 {
		// A v1 template reads plain data, so there is no telling which variables it uses.
		for _, visible := range p.all() {
			if err := r.use(slices.Collect(maps.Values(visible.variables))...); err != nil {
				return "", err
			}
		}
	}
	text, err := r.execute(set.Lookup(r.running), r.dots[p])
	switch {
	case errors.Is(err, errUnknown):
		return "", errUnknown
	case err != nil:
		return "", r.explain(err, p)
	case !utf8.ValidString(text):
		return "", fmt.Errorf("%s gives text that is not UTF-8. Save it, and the files that it reads, as UTF-8", r.running)
	}
	r.written += len(text)
	return text, nil
}

func (r *renderer) execute(t *template.Template, dot any) (string, error) {
	out := boundedText{room: maxText - r.written}
	err := t.Execute(&out, dot)
	return strings.ReplaceAll(out.text.String(), "<no value>", ""), err
}

// tpl runs a text as a template. What the text defines ends with the call.
func (r *renderer) tpl(text string, dot any) (string, error) {
	outer := r.set
	defer func() { r.set = outer }()
	r.set = clone(outer)
	// An empty text would not replace an outer call's template of the same name.
	t, err := r.set.New(fmt.Sprintf("tpl#%d", r.depth)).Parse(text)
	if err != nil {
		return "", err
	}
	countCalls(r.set)
	return r.execute(t, dot)
}

type boundedText struct {
	text strings.Builder
	room int
}

func (b *boundedText) Write(chunk []byte) (int, error) {
	if b.text.Len()+len(chunk) > b.room {
		return 0, limitError(fmt.Sprintf("the pack's text passes the limit of %d MiB", maxText>>20))
	}
	return b.text.Write(chunk)
}
