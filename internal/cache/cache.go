// Package cache keeps the results of compiles, links and checks by the content
// of their inputs, on this machine and perhaps on a server. All that is read
// back is verified, so a damaged or deleted file is only a miss, and no failure
// of the cache fails a build.
//
// The record at a Description's key holds its result. If the work has inputs
// that only running it reveals, that record holds their Footprints instead, and
// the result is at the key of the Description and a Footprint's state together.
package cache

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// MaxResult is the size limit of one result, and so of an image.
const MaxResult = 256 << 20

// maxFootprints is how many Footprints of one Description are kept.
const maxFootprints = 8

// Config says where a Cache is, and how it may be used.
type Config struct {
	Dir      string
	Max      int64 // bytes
	ReadOnly bool  // add nothing, not even the times of use

	RemoteURL   string // empty for none
	RemoteToken string
	RemoteWrite bool
}

// A Cache is safe for concurrent use, by goroutines and by processes.
type Cache struct {
	local  *local
	remote *remote // nil for none
}

// Open returns the Cache that config names; it touches no file yet. Trouble with
// the folder, and trouble with the server, each go to warn once.
func Open(config Config, warn func(diag.Diagnostic)) *Cache {
	c := &Cache{local: newLocal(config, warn)}
	if config.RemoteURL != "" {
		c.remote = newRemote(config, warn)
	}
	return c
}

// Close finishes the uploads, and trims the cache to its size.
func (c *Cache) Close(ctx context.Context) {
	if c.remote != nil {
		c.remote.close()
	}
	c.local.close(ctx)
}

// Work is something whose result may be cached.
type Work struct {
	Description Description
	View        *snapshot.View // shows the files of its Footprint
	Shared      bool           // whether its result may come from, and go to, the server
}

// A Result is what a piece of Work gave.
type Result struct {
	Data []byte
	Sum  digest.Sum // of Data
	Log  string     // what the tool printed
}

// A record is the JSON line that starts a file of the "ac" folder. A result's
// Description follows it, and is read only to explain a miss.
type record struct {
	Footprints []Footprint `json:"footprints,omitempty"`
	Output     digest.Sum  `json:"output,omitzero"`
	Log        string      `json:"log,omitempty"`

	description []byte
}

// A store holds verified files: the folder, or the server.
type store interface {
	get(ctx context.Context, name name) ([]byte, bool)
	put(ctx context.Context, name name, data []byte)
}

// Find returns the result of w, and the Key under which it was found.
func (c *Cache) Find(ctx context.Context, w Work) (Result, Key, bool) {
	e, ok := find(ctx, c.local, w)
	if !ok && w.Shared && c.remote != nil {
		if e, ok = find(ctx, c.remote, w); ok {
			e.write(ctx, c.local)
		}
	}
	return e.Result, e.key, ok
}

// An entry is a Result with all that is needed to store it.
type entry struct {
	Result
	key         Key
	description []byte
	footprint   *Footprint // if set, it is listed in the record at parent
	parent      Key
}

func find(ctx context.Context, s store, w Work) (entry, bool) {
	key := w.Description.Key()
	rec := readRecord(ctx, s, key)
	for _, f := range rec.Footprints {
		full, _ := f.describe(w.Description, w.View)
		fullKey := full.Key()
		if e, ok := readRecord(ctx, s, fullKey).entry(ctx, s, fullKey); ok {
			e.footprint, e.parent = &f, key
			return e, true
		}
	}
	return rec.entry(ctx, s, key)
}

// readRecord returns the empty record if there is none.
func readRecord(ctx context.Context, s store, key Key) record {
	data, _ := s.get(ctx, recordName(key))
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	rec := record{description: rest}
	if json.Unmarshal(line, &rec) != nil {
		return record{}
	}
	return rec
}

func (r record) entry(ctx context.Context, s store, key Key) (entry, bool) {
	if r.Output == (digest.Sum{}) {
		return entry{}, false
	}
	data, ok := s.get(ctx, blobName(r.Output))
	return entry{Result: Result{data, r.Output, r.Log}, key: key, description: r.description}, ok
}

// write stores what is pointed to before what points to it.
func (e entry) write(ctx context.Context, s store) {
	s.put(ctx, blobName(e.Sum), e.Data)
	s.put(ctx, recordName(e.key), slices.Concat(encode(record{Output: e.Sum, Log: e.Log}), []byte("\n"), e.description))
	if e.footprint == nil {
		return
	}
	// Of two runs that do this at once, one may lose its Footprint: a later miss.
	if old := readRecord(ctx, s, e.parent).Footprints; !slices.ContainsFunc(old, e.footprint.equal) {
		footprints := append([]Footprint{*e.footprint}, old[:min(len(old), maxFootprints-1)]...)
		s.put(ctx, recordName(e.parent), encode(record{Footprints: footprints}))
	}
}

// Keep stores the result of w, which started at since and left the Footprint, if
// any. It stores nothing, and says so, if one of those files changed meanwhile:
// the result may then be of either version.
func (c *Cache) Keep(ctx context.Context, w Work, r Result, f *Footprint, since time.Time) (key Key, kept bool) {
	e := entry{Result: r, footprint: f, parent: w.Description.Key()}
	full := w.Description
	if f != nil {
		var consulted []string
		if full, consulted = f.describe(full, w.View); !f.held(consulted, w.View, since) {
			return Key{}, false
		}
	}
	e.key, e.description = full.Key(), encode(full)
	e.write(ctx, c.local)
	if w.Shared && c.remote != nil {
		c.remote.upload(ctx, e)
	}
	return e.key, true
}

// Explain says how the inputs of w differ from those of the result at last. It
// returns nothing if they are the same, or if that result is no longer here.
func (c *Cache) Explain(ctx context.Context, w Work, last Key) []string {
	var old Description
	if json.Unmarshal(readRecord(ctx, c.local, last).description, &old) != nil {
		return nil
	}
	changes := w.Description.changesFrom(old)
	if len(changes) > 0 {
		return changes
	}
	for _, f := range readRecord(ctx, c.local, w.Description.Key()).Footprints {
		full, _ := f.describe(w.Description, w.View)
		if fewer := full.changesFrom(old); changes == nil || len(fewer) < len(changes) {
			changes = fewer
		}
	}
	return changes
}

// Load returns what Save stored under key on this machine, or nil.
func (c *Cache) Load(key Key) []byte {
	data, _ := c.local.get(context.Background(), recordName(key))
	return data
}

// Save stores state that saves time but is no result, such as an index of files.
func (c *Cache) Save(key Key, data []byte) {
	c.local.put(context.Background(), recordName(key), data)
}
