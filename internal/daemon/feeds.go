package daemon

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
)

const progressInterval = 100 * time.Millisecond

// publish offers an event to the task's followers. The caller holds d.mu.
func (t *task) publish(event admin.Event) {
	t.feeds = slices.DeleteFunc(t.feeds, (*admin.Feed).Left)
	for _, feed := range t.feeds {
		feed.Offer(event)
	}
}

// progressOf returns a job's progress function, which is cheap however often it is called.
func (d *daemon) progressOf(t *task) func(job.Progress) {
	var due atomic.Int64
	started := time.Now()
	return func(p job.Progress) {
		now, next := int64(time.Since(started)), due.Load()
		if now < next || !due.CompareAndSwap(next, now+int64(progressInterval)) {
			return
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		t.Progress = new(p)
		t.publish(admin.Event{Progress: t.Progress})
	}
}

// clientOutput is a job's standard output: the client that submitted it.
type clientOutput struct {
	ctx  context.Context
	feed *admin.Feed
	used atomic.Bool
}

func (o *clientOutput) Write(output []byte) (int, error) {
	if o.feed == nil {
		return len(output), nil // only followed jobs may have output
	}
	o.used.Store(true)
	return o.feed.Write(o.ctx, output)
}

// feedLog passes a job's log on to its followers. Groups are flattened.
type feedLog struct {
	daemon     *daemon
	task       *task
	attributes []slog.Attr
}

func (*feedLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (l *feedLog) WithGroup(string) slog.Handler { return l }

func (l *feedLog) WithAttrs(more []slog.Attr) slog.Handler {
	return &feedLog{l.daemon, l.task, slices.Concat(l.attributes, more)}
}

func (l *feedLog) Handle(_ context.Context, record slog.Record) error {
	line := &admin.LogLine{Level: record.Level, Message: record.Message}
	for _, attribute := range slices.AppendSeq(slices.Clone(l.attributes), record.Attrs) {
		line.Attributes = append(line.Attributes, attribute.Key, attribute.Value.Resolve().String())
	}
	l.daemon.mu.Lock()
	defer l.daemon.mu.Unlock()
	l.task.publish(admin.Event{Log: line})
	return nil
}
