package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// run gives the event to the command's standard input, and to nothing that a shell would read.
func (s Settings) run(ctx context.Context, event []byte) error {
	var complaint tail
	cmd := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = s.Dir, bytes.NewReader(event), &complaint
	// In a group of its own, a script is killed with its children.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	// A script may leave a child behind that keeps its streams open.
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if said := strings.TrimSpace(s.withoutSecrets(string(complaint))); said != "" {
		return fmt.Errorf("%w: %s", err, said)
	}
	return err
}

// withoutSecrets covers a script that shares the webhook's variables, and complains of them.
func (s Settings) withoutSecrets(text string) string {
	if s.Webhook == nil {
		return text
	}
	text = strings.ReplaceAll(text, s.Webhook.URL, "(secret)")
	for _, value := range s.Webhook.Headers {
		// In "Bearer TOKEN", the variable holds only the last word.
		if words := strings.Fields(value); len(words) > 0 {
			text = strings.NewReplacer(value, "(secret)", words[len(words)-1], "(secret)").Replace(text)
		}
	}
	return text
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(more []byte) (int, error) {
	const kept = 1000
	*t = append(*t, more...)
	*t = (*t)[max(len(*t)-kept, 0):]
	return len(more), nil
}
