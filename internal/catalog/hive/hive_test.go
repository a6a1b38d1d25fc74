package hive

import (
	"net"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
)

// ofVersion returns a client whose second address is a metastore that knows nothing but its version.
func ofVersion(t *testing.T, version string) *metastore {
	t.Helper()
	down, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, down.Close())
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			ctx, protocol := t.Context(), thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), nil)
			method, _, id, _ := protocol.ReadMessageBegin(ctx)
			assert.Equal(t, "getVersion", method)
			assert.NoError(t, protocol.WriteMessageBegin(ctx, method, thrift.REPLY, id))
			assert.NoError(t, (&hms.ThriftHiveMetastoreGetConfigValueResult{Success: &version}).Write(ctx, protocol))
			assert.NoError(t, protocol.Flush(ctx))
			conn.Close()
		}
	}()
	opened, err := open(catalog.Config{URI: "thrift://" + down.Addr().String() + ", thrift://" + listener.Addr().String()})
	require.NoError(t, err)
	return opened.(*metastore)
}

func TestOnlyHive4CommitsWithoutALock(t *testing.T) {
	for version, want := range map[string]error{"3.0": catalog.ErrUnsupported, "3.1.3": catalog.ErrUnsupported, "4.0.1": nil} {
		changed := false
		err := ofVersion(t, version).exclusively(t.Context(), "gis.assets", map[string]string{lockProperty: "FALSE"}, func() error {
			changed = true
			return nil
		})
		require.ErrorIs(t, err, want, version)
		assert.Equal(t, want == nil, changed, version)
	}
}
