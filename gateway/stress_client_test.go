package gateway_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// A stressClient is the client side of one transport.
type stressClient struct {
	// sendRequest returns the response, or nil if ctx has cancelled the request.
	sendRequest func(ctx context.Context, id int, request string) []byte
	// stallRequest sends request on a connection of its own, and stops reading once the response has begun.
	stallRequest func(request string)
	// disconnect closes every connection and waits for the server side.
	disconnect   func()
	hasDownloads bool
}

func connectStressStdio(t *testing.T, g *gateway.Gateway) stressClient {
	var running sync.WaitGroup
	var pipes []io.Closer
	openSession := func() (*io.PipeWriter, *io.PipeReader) {
		serverInput, input := io.Pipe()
		output, serverOutput := io.Pipe()
		running.Go(func() { serverOutput.CloseWithError(g.ServeStdio(t.Context(), serverInput, serverOutput)) })
		pipes = append(pipes, input)
		return input, output
	}
	input, output := openSession()
	var waiters sync.Map
	running.Go(func() { dispatchResponses(t, output, &waiters) })
	return stressClient{
		hasDownloads: true,
		sendRequest: func(ctx context.Context, id int, request string) []byte {
			response := make(chan []byte, 1)
			waiters.Store(id, response)
			fmt.Fprintln(input, request)
			select {
			case line := <-response:
				return line
			case <-ctx.Done():
				fmt.Fprintf(input, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`+"\n", id)
				return nil
			}
		},
		stallRequest: func(request string) {
			input, output := openSession()
			pipes = append(pipes, output)
			fmt.Fprintln(input, request)
			if _, err := output.Read(make([]byte, 1)); err != nil {
				t.Error(err)
			}
		},
		disconnect: func() {
			for _, pipe := range pipes {
				pipe.Close()
			}
			running.Wait()
		},
	}
}

// dispatchResponses passes each line to the channel in waiters for its ID. It periodically stops reading.
func dispatchResponses(t *testing.T, output io.Reader, waiters *sync.Map) {
	const stallInterval = 1000
	for lines, lineCount := bufio.NewScanner(output), 1; lines.Scan(); lineCount++ {
		if waiter, ok := waiters.LoadAndDelete(int(gjson.GetBytes(lines.Bytes(), "id").Int())); ok {
			waiter.(chan []byte) <- []byte(lines.Text())
		} else {
			t.Errorf("unexpected response: %s", lines.Text())
		}
		if lineCount%stallInterval == 0 {
			time.Sleep(stallDuration)
		}
	}
}

func connectStressHTTP(t *testing.T, g *gateway.Gateway) stressClient {
	server := httptest.NewUnstartedServer(g)
	server.Config.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		_ = conn.(*net.TCPConn).SetWriteBuffer(128 << 10) // so that an unread response blocks its handler
		return ctx
	}
	server.Start()
	client := server.Client()
	client.Transport.(*http.Transport).MaxIdleConnsPerHost = stressCallerCount
	postMessage := func(ctx context.Context, message string) (io.ReadCloser, error) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL, strings.NewReader(message))
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			return nil, err
		}
		return response.Body, nil
	}
	stallCtx, closeStalled := context.WithCancel(t.Context())
	return stressClient{
		sendRequest: func(ctx context.Context, _ int, request string) []byte {
			body, err := postMessage(ctx, request)
			if err != nil {
				return nil
			}
			defer body.Close()
			if response, err := io.ReadAll(body); err == nil {
				return response
			}
			return nil
		},
		stallRequest: func(request string) {
			if _, err := postMessage(stallCtx, request); err != nil {
				t.Error(err)
			}
		},
		disconnect: func() {
			closeStalled()
			server.Close()
		},
	}
}
