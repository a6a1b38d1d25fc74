package hive

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	hms "github.com/beltran/gohive/hive_metastore"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
)

const (
	lockProperty = "engine.hive.lock-enabled"
	// lockPatience is Java's.
	lockPatience = 3 * time.Minute
)

// exclusively runs a change so that no other writer's comes between its read and its write. Writers agree on how by the
// table's properties: under the metastore's lock, or by its compare and swap, which alter asks for in both cases.
func (m *metastore) exclusively(ctx context.Context, name string, tableProps map[string]string, change func() error) error {
	if strings.EqualFold(cmp.Or(tableProps[lockProperty], m.config.Properties["iceberg."+lockProperty]), "false") {
		if err := m.requireCompareAndSwap(ctx); err != nil {
			return catalog.Refused(err)
		}
		return change()
	}
	if earlier, found := m.left.LoadAndDelete(name); found {
		earlier.(*lock).release(ctx)
	}
	l := lock{metastore: m, agent: "geoberg-" + rand.Text()}
	l.database, l.table = catalog.SplitName(name)
	defer l.release(ctx)
	if err := l.acquire(ctx); err != nil {
		return catalog.Refused(fmt.Errorf("lock the table: %w", err))
	}
	return change()
}

// requireCompareAndSwap goes by the version, as an older metastore ignores the condition without a word.
func (m *metastore) requireCompareAndSwap(ctx context.Context) error {
	// The generated client lacks getVersion. These two have the shapes of its arguments and result.
	var result hms.ThriftHiveMetastoreGetConfigValueResult
	if _, err := m.client.Client_().Call(ctx, "getVersion", &hms.ThriftHiveMetastoreGetAllDatabasesArgs{}, &result); err != nil {
		return err
	}
	version := result.GetSuccess()
	digits, _, _ := strings.Cut(version, ".")
	if major, _ := strconv.Atoi(digits); major < 4 {
		return fmt.Errorf("%w: %s is false, and without the lock a metastore older than Hive 4 (this is %q) may let one commit undo another; set it to true for all writers",
			catalog.ErrUnsupported, lockProperty, version)
	}
	return nil
}

type lock struct {
	*metastore
	database, table string
	// agent tells this lock from others while its id is unknown.
	agent string
	// id is 0 until the metastore has replied.
	id int64
}

func (l *lock) acquire(ctx context.Context) error {
	component, request := hms.NewLockComponent(), hms.NewLockRequest()
	component.Type, component.Level, component.Dbname, component.Tablename = hms.LockType_EXCLUSIVE, hms.LockLevel_TABLE, l.database, &l.table
	request.Component, request.User, request.AgentInfo = []*hms.LockComponent{component}, l.user, l.agent
	request.Hostname, _ = os.Hostname()
	reply, err := l.client.Lock(ctx, request)
	deadline := time.Now().Add(lockPatience)
	for pause := 20 * time.Millisecond; err == nil; pause = min(2*pause, 2*time.Second) {
		if l.id = reply.Lockid; reply.State == hms.LockState_ACQUIRED {
			return nil
		}
		if reply.State != hms.LockState_WAITING || time.Now().After(deadline) {
			return fault.Errorf(fault.Transient, "another writer holds the lock; SHOW LOCKS in Hive names it")
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		reply, err = l.client.CheckLock(ctx, &hms.CheckLockRequest{Lockid: l.id})
	}
	if is[*hms.NoSuchLockException](err) {
		return catalog.Passing(errors.New("the metastore has forgotten the request"))
	}
	return err
}

// release also finds a lock whose reply was lost. One that is left blocks every writer until the metastore times it out.
func (l *lock) release(ctx context.Context) {
	ctx, cancel := catalog.Linger(ctx)
	defer cancel()
	err := catalog.Persist(ctx, func() error {
		if l.id == 0 {
			held, err := l.client.ShowLocks(ctx, &hms.ShowLocksRequest{Dbname: &l.database, Tablename: &l.table})
			if err != nil {
				return err
			}
			for _, each := range held.Locks {
				if each.GetAgentInfo() == l.agent {
					l.id = each.Lockid
				}
			}
		}
		if l.id == 0 {
			return nil
		}
		return l.client.Unlock(ctx, &hms.UnlockRequest{Lockid: l.id})
	})
	if catalog.IsTransient(err) {
		l.left.LoadOrStore(l.database+"."+l.table, l)
	}
}
