package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// A backend is a way to put a stack of layers under a command.
type backend interface {
	// run runs the job and leaves what the command wrote in job.writes.
	run(ctx context.Context, j *job) (Result, error)
}

// A job is a step with everything that it stands on.
type job struct {
	Step
	stdin  []byte
	view   *view
	extras *extras
	stack  []*layer // lowest first
	writes *layer
	temp   string // an empty folder that goes when the step ends
}

// A runner is the part of a Sandbox that does not depend on its backend.
type runner struct {
	opts        Options
	description Description
	work        *workspace
	views       *views
	reach       *reach
	tools       *toolchains
	extras      *extrasStore
	seed        *layer     // what HOME starts with
	treeCaches  cacheStore // these last as long as the sandbox
	homeCaches  cacheStore
	saved       shelf
	inside      backend
	outside     backend

	gate   sync.RWMutex // held alone by Warm steps, which change what all others stand on
	closed bool
}

// open builds a runner, and lets equip give it a backend and HOME's caches.
func open(ctx context.Context, opts Options, finish func(*layer) error, equip func(*runner) error) (Sandbox, error) {
	if !initialized {
		return nil, errors.New("sandbox: Init must be the first call in main")
	}
	if err := opts.check(); err != nil {
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	opts.Root, opts.WorkDir, opts.CacheDir = filepath.Clean(opts.Root), realPath(opts.WorkDir), realPath(opts.CacheDir)
	r := &runner{opts: opts, saved: shelf{layers: map[string]savedLayer{}}}
	err := r.prepare(ctx, finish)
	if err == nil {
		err = equip(r)
	}
	if err != nil {
		return nil, errors.Join(err, removeAll(opts.WorkDir))
	}
	r.description.Toolchains, r.description.Grants = r.reach.toolchainPaths(), opts.Grants
	return r, nil
}

func (r *runner) prepare(ctx context.Context, finish func(*layer) error) (err error) {
	if r.reach, err = newReach(r.opts); err != nil {
		return err
	}
	r.tools = findToolchains(ctx, r.reach)
	if r.work, err = openWorkspace(r.opts.WorkDir); err != nil {
		return err
	}
	if r.views, err = openViews(ctx, r.opts, r.work, finish); err != nil {
		return err
	}
	if r.seed, err = seedHome(r.work, r.reach, r.tools); err != nil {
		return err
	}
	r.extras = &extrasStore{reach: r.reach, work: r.work, byKey: map[string]*extras{}}
	r.outside = &workTrees{runner: r}
	r.treeCaches, err = openCacheStore(ctx, r.work.newName(), treeHalf)
	return err
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (o Options) check() error {
	for _, p := range append([]string{o.Root, o.WorkDir, o.CacheDir}, o.Conceal...) {
		if !filepath.IsAbs(p) {
			return fmt.Errorf("%q is not an absolute path", p)
		}
	}
	if o.Project != "" && !filepath.IsLocal(o.Project) {
		return fmt.Errorf("the project folder %q is not inside the repository", o.Project)
	}
	for _, kept := range []string{o.Root, o.CacheDir} {
		if within(realPath(kept), realPath(o.WorkDir)) {
			return fmt.Errorf("the scratch folder %s gets emptied, so it cannot hold %s", o.WorkDir, kept)
		}
	}
	for _, name := range o.Grants.Env {
		if !variableName.MatchString(name) {
			return fmt.Errorf("env: %q is not the name of a variable", name)
		}
	}
	_, err := parseEndpoints(o.Grants.Connect)
	return err
}

func (s Step) check() error {
	if l := s.Limits; l.Time < 0 || l.Memory < 0 || l.Processes < 0 || l.Output < 0 {
		return errors.New("a limit is negative")
	}
	for name := range s.Files {
		if !variableName.MatchString(name) {
			return fmt.Errorf("%q is not the name of a variable", name)
		}
	}
	for _, glob := range s.View.Omit {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	if strings.ContainsRune(s.Command+strings.Join(s.Args, ""), 0) {
		return errors.New("the command holds a NUL byte")
	}
	return nil
}

func (r *runner) Run(ctx context.Context, batch Batch) ([]Result, error) {
	var results []Result
	for i, step := range batch.Steps {
		j := &job{Step: step}
		j.Limits = step.Limits.orDefaults()
		if step.Pipe && i > 0 {
			j.stdin = results[i-1].Stdout
		}
		result, err := r.runStep(ctx, j)
		if err != nil {
			return results, fmt.Errorf("sandbox: %w", err)
		}
		results = append(results, result)
		if !result.OK() {
			break
		}
	}
	return results, nil
}

func (r *runner) runStep(ctx context.Context, j *job) (result Result, err error) {
	if err := errors.Join(ctx.Err(), j.check()); err != nil {
		return Result{}, err
	}
	gate := r.gate.RLocker()
	if j.Warm {
		gate = &r.gate
	}
	gate.Lock()
	defer gate.Unlock()
	if r.closed {
		return Result{}, os.ErrClosed
	}
	if j.view, err = r.views.acquire(ctx, j.View); err != nil {
		return Result{}, err
	}
	result, err = r.runJob(ctx, j)
	err = errors.Join(err, r.views.release(j.view))
	if result.Compiled {
		err = errors.Join(err, r.views.outdate())
	}
	return result, err
}

func (r *runner) runJob(ctx context.Context, j *job) (result Result, err error) {
	saved, err := r.saved.get(j.Layers, j.View.Tree)
	if err != nil {
		return Result{}, err
	}
	if j.extras, err = r.extras.get(j.view, j.View.Omit); err != nil {
		return Result{}, err
	}
	j.stack = []*layer{j.extras.layer, j.view.base.layer, r.treeCaches.layer, j.view.layer}
	on := r.outside
	if !j.Outside {
		on = r.inside
		j.stack = append(j.stack, r.homeCaches.layer, r.seed)
	}
	j.stack = append(j.stack, saved...)

	j.temp = r.work.newName()
	defer func() { err = errors.Join(err, removeAll(j.temp)) }()
	j.writes = &layer{dir: path.Join(j.temp, "writes")}
	if err := j.prepareFolders(); err != nil {
		return Result{}, err
	}
	if result, err = on.run(ctx, j); err != nil {
		return Result{}, err
	}
	if !result.OK() && !j.Outside {
		result.Hint = r.hint(j, result)
	}
	err = r.harvest(ctx, j, &result)
	return result, err
}

func (j *job) filesDir() string { return path.Join(j.temp, "files") }

func (j *job) prepareFolders() error {
	for name, content := range j.Files {
		if err := writeFile(path.Join(j.filesDir(), name), content); err != nil {
			return err
		}
	}
	return makeFolders(j.writes.tree(), j.writes.home())
}

// harvest takes from a job's writes all that its step asked for.
func (r *runner) harvest(ctx context.Context, j *job, result *Result) (err error) {
	var caches []string
	if j.Warm || j.CachesOnly || j.Collect {
		if caches, err = findCaches(j.writes, j.view, j.stack); err != nil {
			return err
		}
	}
	changed, err := compare(j.view, j.writes, j.Collect, caches)
	if err != nil {
		return err
	}
	result.Touched = changed.touched(j.view)
	if j.Collect {
		result.Files, err = changed.files(j.writes, j.Limits.Output)
		if errors.Is(err, errTooLarge) {
			result.End = TooMuchOutput
		} else if err != nil {
			return err
		}
	}
	if j.Warm {
		result.Compiled = result.Compiled || len(caches) > 0
		if err := r.share(ctx, j, caches); err != nil {
			return err
		}
	}
	if j.Save == "" || !result.OK() {
		return nil
	}
	return r.save(j, caches)
}

// share adds a Warm job's caches to those that every step stands on.
func (r *runner) share(ctx context.Context, j *job, caches []string) error {
	for _, glob := range r.opts.Base.Omit {
		if !slices.Contains(j.View.Omit, glob) {
			return nil // its caches may hold files that others must not see
		}
	}
	for _, cache := range caches {
		store := r.homeCaches
		if within(cache, treeHalf) {
			if j.View.Tree != r.opts.Base.Tree {
				continue // the base's old files would pass for built
			}
			store = r.treeCaches
		}
		if err := store.add(ctx, j.writes, cache); err != nil {
			return fmt.Errorf("share the cache %s: %w", cache, err)
		}
	}
	return nil
}

func (r *runner) save(j *job, caches []string) (err error) {
	var kept *layer
	if j.CachesOnly {
		kept, err = r.work.extractCaches(j.writes, caches)
	} else {
		kept = &layer{dir: r.work.newName(), removed: j.writes.removed}
		err = move(j.writes.dir, kept.dir)
	}
	if err != nil {
		return err
	}
	return r.saved.put(j.Save, kept, j.View.Tree)
}

func (r *runner) Discard(layers ...string) (err error) {
	for _, name := range layers {
		err = errors.Join(err, r.saved.discard(name))
	}
	return err
}

func (r *runner) Describe() Description { return r.description }

// Close waits for the steps that are running.
func (r *runner) Close() error {
	r.gate.Lock()
	defer r.gate.Unlock()
	if r.closed {
		return nil
	}
	r.closed = true
	return removeAll(r.work.dir)
}
