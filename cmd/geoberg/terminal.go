package main

import (
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/lmittmann/tint"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/job"
)

// barDelay keeps short jobs from flashing a bar.
const barDelay = 300 * time.Millisecond

// console shares stderr between logs and, on a terminal, a progress bar.
type console struct {
	out      io.Writer
	terminal bool
	opened   time.Time

	mu    sync.Mutex
	bar   *progressbar.ProgressBar
	shown job.Progress
}

func newConsole(stderr io.Writer) *console {
	file, isFile := stderr.(*os.File)
	terminal := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &console{out: stderr, terminal: terminal, opened: time.Now()}
}

func (c *console) logger(format config.LogFormat, level slog.Leveler) *slog.Logger {
	switch {
	case format == "json":
		return slog.New(slog.NewJSONHandler(c, &slog.HandlerOptions{Level: level}))
	case c.terminal:
		return slog.New(tint.NewTextHandler(c, &tint.Options{Level: level, TimeFormat: time.TimeOnly, NoColor: os.Getenv("NO_COLOR") != ""}))
	default:
		return slog.New(slog.NewTextHandler(c, &slog.HandlerOptions{Level: level}))
	}
}

// Write clears the bar, which the next progress draws again.
func (c *console) Write(line []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear()
	}
	return c.out.Write(line)
}

func (c *console) progress(p job.Progress) {
	if !c.terminal || time.Since(c.opened) < barDelay {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar == nil || p.Stage != c.shown.Stage || p.Total != c.shown.Total {
		c.dropBar()
		c.bar, c.shown = newBar(c.out, p), p
	}
	// Workers report out of order, and the bar must not run backwards or end early.
	c.shown.Done = max(c.shown.Done, p.Done)
	if c.shown.Done < p.Total || p.Total == 0 {
		_ = c.bar.Set64(c.shown.Done)
	}
}

func newBar(out io.Writer, p job.Progress) *progressbar.ProgressBar {
	total := p.Total
	if total == 0 {
		total = -1
	}
	options := []progressbar.Option{
		progressbar.OptionSetWriter(out),
		progressbar.OptionSetDescription(p.Stage),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionShowCount(),
	}
	if p.Unit == job.Bytes {
		options = append(options, progressbar.OptionShowBytes(true))
	} else {
		options = append(options, progressbar.OptionShowIts(), progressbar.OptionSetItsString(string(p.Unit)))
	}
	return progressbar.NewOptions64(total, options...)
}

// close removes the bar.
func (c *console) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropBar()
}

func (c *console) dropBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
