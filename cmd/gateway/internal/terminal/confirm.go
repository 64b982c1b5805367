package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// AskConfirmation prints message to out and reads yes or no from in, which must both be terminals. The default is no.
func AskConfirmation(ctx context.Context, in io.Reader, out io.Writer, message string) (bool, error) {
	if !IsTerminal(in) || !IsTerminal(out) {
		return false, errors.New("stdin and stderr must be a terminal to ask the user; for unattended use, omit --confirm")
	}
	if _, err := fmt.Fprintf(out, "%s\n\nApprove? [y/N] ", message); err != nil {
		return false, err
	}
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n') // EOF means no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes", nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}
