package cache

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// What a server may take. Each time grows by perByte for the bytes that have
// moved, so that a large file on a steady link is not taken for slowness.
const (
	onTime        = 150 * time.Millisecond  // a request that takes longer is late
	giveUpAfter   = 2500 * time.Millisecond // for one request, and for all lateness together
	perByte       = time.Microsecond
	uploadsAtOnce = 16
)

var errSlow = errors.New("it is too slow")

// remote is an HTTP server with Bazel's layout: GET and PUT under /ac/ and /cas/.
// At its first fault we warn, cancel what is in flight, and ask it nothing more.
type remote struct {
	config  Config
	client  *http.Client
	warn    func(diag.Diagnostic)
	uploads sync.WaitGroup
	turns   chan struct{}

	usable  context.Context // cancelled at the first fault
	abandon func()

	mu        sync.Mutex
	late      time.Duration // the time during which any request was late
	lateUntil time.Time
}

func newRemote(config Config, warn func(diag.Diagnostic)) *remote {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 2 * uploadsAtOnce
	r := &remote{config: config, client: &http.Client{Transport: transport}, warn: warn, turns: make(chan struct{}, uploadsAtOnce)}
	r.usable, r.abandon = context.WithCancel(context.Background())
	return r
}

func (r *remote) get(ctx context.Context, n name) ([]byte, bool) {
	file, ok := r.request(ctx, http.MethodGet, n, nil)
	if !ok {
		return nil, false
	}
	data, ok := n.unseal(file)
	if !ok {
		r.fail(fmt.Errorf("what it sent for /%s/%s does not match its digest", n.folder, n.sum))
		return nil, false
	}
	return data, true
}

func (r *remote) put(ctx context.Context, n name, data []byte) {
	r.request(ctx, http.MethodPut, n, n.seal(data))
}

// upload stores e in the background, if we may write.
func (r *remote) upload(ctx context.Context, e entry) {
	if r.config.RemoteWrite && !r.config.ReadOnly {
		r.uploads.Go(func() {
			r.turns <- struct{}{}
			e.write(ctx, r)
			<-r.turns
		})
	}
}

func (r *remote) close() {
	r.uploads.Wait()
	r.abandon()
	r.client.CloseIdleConnections()
}

// request returns the body of a successful answer. A miss is no fault.
func (r *remote) request(ctx context.Context, method string, n name, body []byte) ([]byte, bool) {
	if r.usable.Err() != nil {
		return nil, false
	}
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(r.usable, func() { cancel(nil) })()
	pace := &pacer{start: time.Now().Add(time.Duration(len(body)) * perByte)}
	pace.timer = time.AfterFunc(time.Until(pace.start)+giveUpAfter, func() { cancel(errSlow) })
	defer pace.timer.Stop()

	answer, found, err := r.send(limited, method, n, body, pace)
	if err == nil {
		err = r.account(pace.start.Add(onTime))
	}
	if err != nil && ctx.Err() == nil {
		r.fail(err)
	}
	return answer, found
}

func (r *remote) send(ctx context.Context, method string, n name, body []byte, pace *pacer) (answer []byte, found bool, err error) {
	address := fmt.Sprintf("%s/%s/%s", strings.TrimRight(r.config.RemoteURL, "/"), n.folder, n.sum)
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, false, err
	}
	if r.config.RemoteToken != "" {
		req.Header.Set("Authorization", "Bearer "+r.config.RemoteToken)
	}
	resp, err := r.client.Do(req)
	if err != nil {
		return nil, false, err
	}
	defer resp.Body.Close()
	answer, err = io.ReadAll(io.TeeReader(io.LimitReader(resp.Body, MaxResult), pace))
	switch {
	case err != nil:
		return nil, false, err
	case resp.StatusCode == http.StatusNotFound && method == http.MethodGet:
		return nil, false, nil
	case resp.StatusCode/100 != 2:
		return nil, false, fmt.Errorf("it answered a %s with %d %s", method, resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return answer, true, nil
}

// A pacer moves a request's start, and so its deadline, on for each byte received.
type pacer struct {
	start time.Time
	timer *time.Timer
}

func (p *pacer) Write(received []byte) (int, error) {
	p.start = p.start.Add(time.Duration(len(received)) * perByte)
	p.timer.Reset(time.Until(p.start) + giveUpAfter)
	return len(received), nil
}

// account adds the lateness of a request that was due then and has just ended.
// Requests that are late at the same time count once, as the user waits once.
func (r *remote) account(due time.Time) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if late := min(time.Since(due), time.Since(r.lateUntil)); late > 0 {
		r.late, r.lateUntil = r.late+late, time.Now()
	}
	if r.late > giveUpAfter {
		return errSlow
	}
	return nil
}

func (r *remote) fail(cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.usable.Err() != nil {
		return
	}
	r.abandon()
	if e, ok := errors.AsType[*url.Error](cause); ok {
		cause = e.Err
	}
	why := cause.Error()
	if r.config.RemoteToken != "" { // an error may quote what the server sent
		why = strings.ReplaceAll(why, r.config.RemoteToken, "xxxxx")
	}
	r.warn(diag.Warnf("the remote cache %s is not used for the rest of this run: %s", r.config.Remote(), why).
		WithFix("check the server, MESH_REMOTE_CACHE and MESH_REMOTE_CACHE_TOKEN"))
}

// Remote returns the server's address without any credentials, fit to print.
func (c Config) Remote() string {
	u, err := url.Parse(c.RemoteURL)
	if err != nil {
		return ""
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

// Ping asks the server for a record that does not exist, and returns its fault, if any.
func (c *Cache) Ping(ctx context.Context) (err error) {
	r := newRemote(c.remote.config, func(d diag.Diagnostic) { err = d })
	defer r.close()
	r.get(ctx, recordName(Key{}))
	return err
}
