package engine

import (
	"slices"
	"time"
	"unsafe"

	"github.com/dop251/goja"
)

// An eventLoop holds the unfinished calls and the timers of a script.
type eventLoop struct {
	runtime *goja.Runtime
	host    Host

	lastID int
	// queuedCalls wait here, where their arguments count against the script's memory limit.
	queuedCalls []Call
	sentCount   int
	callbacks   map[int]goja.Callable // by call ID
	timers      []timer               // ordered by dueTime
}

type timer struct {
	id       int
	dueTime  time.Time
	callback goja.Callable
}

// enqueueCall starts call. callback receives the body, error message and status of its outcome.
func (l *eventLoop) enqueueCall(call Call, callback goja.Callable) {
	l.lastID++
	call.ID, l.callbacks[l.lastID] = l.lastID, callback
	l.queuedCalls = append(l.queuedCalls, call)
	l.sendQueuedCall()
}

func (l *eventLoop) sendQueuedCall() {
	if len(l.queuedCalls) > 0 && l.sentCount < MaxConcurrentCalls {
		l.host.SendCall(l.queuedCalls[0])
		l.queuedCalls[0] = Call{}
		l.queuedCalls, l.sentCount = l.queuedCalls[1:], l.sentCount+1
	}
}

func (l *eventLoop) receiveOutcome() Outcome {
	outcome := l.host.ReceiveOutcome()
	l.sentCount--
	l.sendQueuedCall()
	return outcome
}

func (l *eventLoop) addTimer(callback goja.Callable, milliseconds int64) int {
	l.lastID++
	dueTime := time.Now().Add(time.Duration(milliseconds) * time.Millisecond)
	index, _ := slices.BinarySearchFunc(l.timers, dueTime.Add(1), func(t timer, target time.Time) int { return t.dueTime.Compare(target) })
	l.timers = slices.Insert(l.timers, index, timer{l.lastID, dueTime, callback})
	return l.lastID
}

func (l *eventLoop) removeTimer(id int) {
	l.timers = slices.DeleteFunc(l.timers, func(t timer) bool { return t.id == id })
}

func (l *eventLoop) hasEvents() bool { return l.sentCount > 0 || len(l.timers) > 0 }

// runNextEvent waits for an outcome or a timer, and runs its callback. A timer that expires during the wait for an outcome
// runs late, but before the callback of that outcome.
func (l *eventLoop) runNextEvent() error {
	if l.sentCount == 0 {
		time.Sleep(time.Until(l.timers[0].dueTime))
		return l.runDueTimers()
	}
	outcome := l.receiveOutcome()
	if err := l.runDueTimers(); err != nil {
		return err
	}
	body := decodeJSON(l.runtime, unsafe.String(unsafe.SliceData(outcome.Body), len(outcome.Body)))
	callback := l.callbacks[outcome.ID]
	delete(l.callbacks, outcome.ID)
	_, err := callback(nil, body, l.runtime.ToValue(outcome.Error), l.runtime.ToValue(outcome.Status))
	return err
}

func (l *eventLoop) runDueTimers() error {
	for now := time.Now(); len(l.timers) > 0 && !l.timers[0].dueTime.After(now); {
		callback := l.timers[0].callback
		l.timers = l.timers[1:]
		if _, err := callback(nil); err != nil {
			return err
		}
	}
	return nil
}

// finishCalls waits for every call that the script has made, without running more of the script.
func (l *eventLoop) finishCalls() {
	for l.sentCount > 0 {
		l.receiveOutcome()
	}
}
