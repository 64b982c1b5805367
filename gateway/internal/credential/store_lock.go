package credential

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockTimeout       = fetchTimeout
	lockPollInterval  = 20 * time.Millisecond
	minSaveRetryDelay = 250 * time.Millisecond
	maxSaveRetryDelay = 16 * time.Second
)

// lockingStore serializes changes to stored logins across goroutines and processes, so that a rotating
// refresh token is used once. It keeps a refreshed login in memory until saving it succeeds.
type lockingStore struct {
	loginStore

	mu      sync.Mutex // held for the whole update, including the token request
	locks   map[string]*flock.Flock
	unsaved map[string]*unsavedLogin
	closed  bool
}

// unsavedLogin is a refreshed login that has not been persisted yet.
type unsavedLogin struct {
	login              storedLogin
	storedRefreshToken string // the refresh token of the outdated stored login
	retryTimer         *time.Timer
}

func newLockingStore(getenv func(string) string) *lockingStore {
	return &lockingStore{loginStore: newLoginStore(getenv), locks: map[string]*flock.Flock{}, unsaved: map[string]*unsavedLogin{}}
}

// loadLatest returns the named login, saved or not. It does not wait for other processes.
func (s *lockingStore) loadLatest(name string) (*storedLogin, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	latest, _, err := s.loadBothVersions(name)
	return latest, err
}

// loadBothVersions requires s.mu. latest differs from stored while a refreshed login is unsaved.
func (s *lockingStore) loadBothVersions(name string) (latest, stored *storedLogin, err error) {
	if stored, err = s.loadLogin(name); err != nil {
		return nil, nil, err
	}
	if unsaved := s.unsaved[name]; unsaved != nil && unsaved.storedRefreshToken == stored.RefreshToken {
		copied := unsaved.login
		return &copied, stored, nil
	}
	return stored, stored, nil
}

// updateLogin replaces the named login with the result of refresh, which runs under the file lock and returns its
// argument if no change is needed. A failed save is retried in the background and not returned.
func (s *lockingStore) updateLogin(ctx context.Context, name string, refresh func(*storedLogin) (*storedLogin, error)) (updated *storedLogin, err error) {
	err = s.runLocked(ctx, name, func() error {
		latest, stored, err := s.loadBothVersions(name)
		if err != nil {
			return err
		}
		if updated, err = refresh(latest); err != nil || updated == latest {
			return err
		}
		s.discardUnsaved(name)
		s.unsaved[name] = &unsavedLogin{login: *updated, storedRefreshToken: stored.RefreshToken}
		s.flushUnsaved(name, minSaveRetryDelay)
		return nil
	})
	return updated, err
}

// replaceLogin stores a new login and returns its location.
func (s *lockingStore) replaceLogin(ctx context.Context, name string, l *storedLogin) (location string, err error) {
	err = s.runLocked(ctx, name, func() error {
		if location, err = s.saveLogin(name, l); err == nil {
			s.discardUnsaved(name)
		}
		return err
	})
	return location, err
}

// deleteLogin reports whether the named login existed.
func (s *lockingStore) deleteLogin(name string) (found bool, err error) {
	if s.getVersion(name) == "" {
		return false, nil
	}
	err = s.runLocked(context.Background(), name, func() error {
		if found, err = s.removeLogin(name); err == nil {
			s.discardUnsaved(name)
		}
		return err
	})
	return found, err
}

func (s *lockingStore) runLocked(ctx context.Context, name string, change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errors.New("the gateway is closed")
	}
	if err := s.acquireLock(ctx, name); err != nil {
		return err
	}
	defer s.releaseLock(name)
	return change()
}

// acquireLock succeeds without a lock where the configuration directory is missing or read-only,
// since no process can save a login there.
func (s *lockingStore) acquireLock(ctx context.Context, name string) error {
	if s.directory == "" || s.locks[name] != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(filepath.Dir(s.directory), "locks", name+".lock"))
	err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, lockPollInterval)
	}
	switch {
	case err == nil:
		s.locks[name] = lock
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("another gateway process is refreshing the login or cannot save it, and holds the lock %s", lock.Path())
	case !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS):
		return fmt.Errorf("cannot lock the login: %w", err)
	}
	return nil
}

// releaseLock retains the lock while the stored refresh token is one that this process has consumed.
func (s *lockingStore) releaseLock(name string) {
	if unsaved := s.unsaved[name]; unsaved != nil && unsaved.login.RefreshToken != unsaved.storedRefreshToken {
		return
	}
	if lock := s.locks[name]; lock != nil {
		_ = lock.Unlock() // the operating system releases it at exit
		delete(s.locks, name)
	}
}

func (s *lockingStore) discardUnsaved(name string) {
	if unsaved := s.unsaved[name]; unsaved != nil && unsaved.retryTimer != nil {
		unsaved.retryTimer.Stop()
	}
	delete(s.unsaved, name)
}

// flushUnsaved requires s.mu and the file lock. If a rotated refresh token cannot be saved, it tries again after retryDelay.
func (s *lockingStore) flushUnsaved(name string, retryDelay time.Duration) {
	unsaved := s.unsaved[name]
	if s.saveUnlessSuperseded(name, unsaved) == nil {
		s.discardUnsaved(name)
		return
	}
	if unsaved.login.RefreshToken == unsaved.storedRefreshToken {
		return // the stored refresh token is still valid
	}
	unsaved.retryTimer = time.AfterFunc(retryDelay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.unsaved[name] == unsaved {
			s.flushUnsaved(name, min(2*retryDelay, maxSaveRetryDelay))
			s.releaseLock(name)
		}
	})
}

// saveUnlessSuperseded preserves a login or logout that was made without the lock, such as a deletion of the file.
func (s *lockingStore) saveUnlessSuperseded(name string, unsaved *unsavedLogin) error {
	stored, err := s.loadLogin(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && stored.RefreshToken != unsaved.storedRefreshToken {
		return nil
	}
	_, err = s.saveLogin(name, &unsaved.login)
	return err
}

// closeStore waits for a refresh in progress, tries once more to save each rotated token, and releases all locks.
func (s *lockingStore) closeStore() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for name, unsaved := range s.unsaved {
		if unsaved.login.RefreshToken != unsaved.storedRefreshToken {
			_ = s.saveUnlessSuperseded(name, unsaved) // the next process asks for a new login
		}
		s.discardUnsaved(name)
		s.releaseLock(name)
	}
}
