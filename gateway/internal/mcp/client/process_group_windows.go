package client

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processGroup is a job object with the server and its descendants. Windows kills a job's processes when its handle closes,
// which happens however this process exits.
type processGroup struct {
	killAll func()
}

func startProcessGroup(cmd *exec.Cmd) (*processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &processGroup{killAll: sync.OnceFunc(func() { _ = windows.CloseHandle(job) })}
	if err := startInJob(cmd, job); err != nil {
		g.killAll()
		return nil, err
	}
	return g, nil
}

func startInJob(cmd *exec.Cmd, job windows.Handle) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var assignErr error
	err := cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	if err = errors.Join(err, assignErr); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	return err
}

// forwardSignal is a no-op: the server shares the console and receives its events directly.
func (g *processGroup) forwardSignal(os.Signal) {}

// terminateAll kills the processes: Windows has no SIGTERM.
func (g *processGroup) terminateAll() { g.killAll() }
