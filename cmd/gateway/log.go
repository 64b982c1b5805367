package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
)

const followInterval = 200 * time.Millisecond

func newLogCommand() *cobra.Command {
	var settings config.Settings
	var isFollowing bool
	return settings.BindFlags(&cobra.Command{
		Use:   "log FILE",
		Short: "Print or follow an audit log",
		Long:  "Prints the calls in a file that --audit-log wrote, with each repair before and after.",
		Example: `  gateway log audit.jsonl             print every call
  gateway log --follow audit.jsonl    also print new calls, across rotation`,
		Args: requireArguments(1, "expected one FILE argument: the file that --audit-log wrote"),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, stop := cancelOnSignal(command.Context())
			defer stop()
			return printLog(ctx, args[0], isFollowing, newLogPrinter(command.OutOrStdout(), command.ErrOrStderr()))
		},
	}, 0, config.Flag{Name: "follow", Shorthand: "f", Usage: "wait for new calls until interrupted", Target: &isFollowing})
}

// printLog prints the file at path. If isFollowing is set, it continues with each file that replaces it, until ctx is done.
func printLog(ctx context.Context, path string, isFollowing bool, printer *logPrinter) error {
	for ctx.Err() == nil {
		file, err := os.Open(path)
		if err != nil {
			return terminal.NewExitError(terminal.ExitUsage, err)
		}
		err = errors.Join(printLogFile(ctx, file, isFollowing, printer), file.Close())
		if err != nil || !isFollowing {
			return err
		}
	}
	return nil
}

// printLogFile returns at the end of file, which with isFollowing is when the file has been rotated.
func printLogFile(ctx context.Context, file *os.File, isFollowing bool, printer *logPrinter) error {
	reader := bufio.NewReader(file)
	var line []byte
	for isLastPass := !isFollowing; ctx.Err() == nil; {
		part, err := reader.ReadBytes('\n')
		switch line = append(line, part...); {
		case err == nil:
			printer.printLine(line)
			line = line[:0]
			continue
		case !errors.Is(err, io.EOF):
			return err
		case isLastPass:
			printer.printLine(line)
			return printer.flushOutput()
		}
		if err := printer.flushOutput(); err != nil {
			return err
		}
		select {
		case <-time.After(followInterval):
			isLastPass = isRotated(file)
		case <-ctx.Done():
		}
	}
	return printer.flushOutput()
}

// isRotated reports whether another file now has the name of file, or file was truncated below the read offset.
func isRotated(file *os.File) bool {
	opened, openedErr := file.Stat()
	current, currentErr := os.Stat(file.Name())
	offset, seekErr := file.Seek(0, io.SeekCurrent)
	return errors.Join(openedErr, currentErr, seekErr) == nil && (!os.SameFile(opened, current) || current.Size() < offset)
}
