package hive

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/geoberg/geoberg/internal/catalog"
)

// dialer makes each Thrift call on a connection of its own. So jobs share none, and none outlives a server's restart.
type dialer struct {
	addresses []string
	timeout   time.Duration
}

func parseAddresses(uris string) (addresses []string, err error) {
	for uri := range strings.SplitSeq(uris, ",") {
		parsed, err := url.Parse(strings.TrimSpace(uri))
		if err != nil || parsed.Scheme != "thrift" || parsed.Hostname() == "" {
			return nil, errors.New("hive needs a uri, like thrift://host:9083; a metastore behind HTTP is not supported")
		}
		if parsed.Port() == "" {
			parsed.Host += ":9083"
		}
		addresses = append(addresses, parsed.Host)
	}
	return addresses, nil
}

func (d dialer) dial(ctx context.Context) (conn net.Conn, err error) {
	for _, address := range d.addresses {
		if conn, err = (&net.Dialer{Timeout: d.timeout}).DialContext(ctx, "tcp", address); err == nil {
			break
		}
	}
	return conn, err
}

// Call implements thrift.TClient. The exceptions that a method declares come in its result.
func (d dialer) Call(ctx context.Context, method string, args, result thrift.TStruct) (meta thrift.ResponseMeta, err error) {
	conn, err := d.dial(ctx)
	if err != nil {
		return meta, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	// A server that wants SASL or TLS answers with something else, which must not pass for a huge message.
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), &thrift.TConfiguration{TBinaryStrictRead: new(true)})
	meta, err = thrift.NewTStandardClient(protocol, protocol).Call(ctx, method, args, result)
	var exception thrift.TException
	switch {
	case err == nil:
		return meta, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return meta, fmt.Errorf("the metastore was silent for %v: %w", d.timeout, ctx.Err())
	case ctx.Err() != nil:
		return meta, ctx.Err()
	case errors.As(err, &exception) && exception.TExceptionType() == thrift.TExceptionTypeApplication:
		return meta, fmt.Errorf("the metastore failed at %s: %w", method, err)
	}
	return meta, catalog.Passing(fmt.Errorf("the metastore hung up, as one also does that needs Kerberos or TLS, which are not supported: %w", err))
}
