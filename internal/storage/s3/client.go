// Package s3 reaches S3, and the stores that speak its protocol.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/geoberg/geoberg/internal/storage/bucket"
	"github.com/geoberg/geoberg/internal/transport"
)

func init() {
	for _, scheme := range []string{"s3", "s3a", "s3n", "oss"} {
		bucket.Kinds[scheme] = bucket.Kind{Open: open, DeleteBatch: 1000}
	}
}

func open(ctx context.Context, name string, props map[string]string, timeout time.Duration) (bucket.Bucket, error) {
	settings, err := loadConfig(ctx, props, timeout)
	if err != nil {
		return nil, err
	}
	endpoint := cmp.Or(props["s3.endpoint"], os.Getenv("AWS_S3_ENDPOINT"))
	pathStyle := endpoint != "" || settings.BaseEndpoint != nil
	if virtual, err := strconv.ParseBool(props["s3.force-virtual-addressing"]); err == nil {
		pathStyle = !virtual
	} else if stated, _ := strconv.ParseBool(props["s3.path-style-access"]); stated {
		pathStyle = true
	}
	if settings.Region = cmp.Or(settings.Region, props["glue.region"], props["rest.signing-region"]); settings.Region == "" && endpoint == "" {
		return nil, errors.New("no region is set; set s3.region in catalog.properties, or AWS_REGION")
	}
	compatible, _ := strconv.ParseBool(props["s3.compat-mode"])
	b := &s3Bucket{name: &name, checksums: !compatible && settings.RequestChecksumCalculation != aws.RequestChecksumCalculationWhenRequired}
	b.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		// The SDK's own client has the proxy, and the certificates of AWS_CA_BUNDLE.
		o.HTTPClient = bucket.NewClient(transport.Guard(settings.HTTPClient.(*awshttp.BuildableClient).GetTransport(), timeout))
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		o.Region, o.UsePathStyle = cmp.Or(o.Region, "us-east-1"), pathStyle
		o.RequestChecksumCalculation, o.DisableLogOutputChecksumValidationSkipped = aws.RequestChecksumCalculationWhenRequired, true
		o.ContinueHeaderThresholdBytes = -1 // Waiting for leave to send costs a round trip.
		if endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		if compatible {
			o.APIOptions = append(o.APIOptions, signFewerHeaders)
		}
	})
	return b, nil
}

func loadConfig(ctx context.Context, props map[string]string, timeout time.Duration) (aws.Config, error) {
	connectTimeout, err := transport.Duration(props, "s3.connect-timeout", timeout)
	if err != nil {
		return aws.Config{}, err
	}
	proxy, err := url.Parse(props["s3.proxy-uri"])
	if err != nil {
		return aws.Config{}, fmt.Errorf("s3.proxy-uri is not a URL: %w", errors.Unwrap(err))
	}
	// The client's own timeout applies only to the requests for credentials.
	client := awshttp.NewBuildableClient().WithTimeout(timeout).
		WithDialerOptions(func(d *net.Dialer) { d.Timeout = connectTimeout }).
		WithTransportOptions(func(t *http.Transport) {
			if t.MaxIdleConns, t.MaxIdleConnsPerHost = 256, 256; proxy.Host != "" {
				t.Proxy = http.ProxyURL(proxy)
			}
		})
	options := []func(*config.LoadOptions) error{config.WithHTTPClient(client), config.WithRegion(cmp.Or(props["s3.region"], props["client.region"]))}
	id, secret, token := props["s3.access-key-id"], props["s3.secret-access-key"], props["s3.session-token"]
	if id != "" && secret != "" {
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(id, secret, token)))
	} else if id+secret+token != "" {
		return aws.Config{}, errors.New("set both s3.access-key-id and s3.secret-access-key, or neither and no s3.session-token")
	}
	return config.LoadDefaultConfig(ctx, options...)
}

// signFewerHeaders keeps out of the signature the headers that Google's S3 endpoint changes on the way.
func signFewerHeaders(stack *middleware.Stack) error {
	edit := func(name string, change func(http.Header)) middleware.FinalizeMiddleware {
		return middleware.FinalizeMiddlewareFunc(name, func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
			change(in.Request.(*smithyhttp.Request).Header)
			return next.HandleFinalize(ctx, in)
		})
	}
	return errors.Join(
		stack.Finalize.Insert(edit("DropHeaders", func(header http.Header) {
			for _, name := range []string{"Amz-Sdk-Invocation-Id", "Amz-Sdk-Request", "Accept-Encoding"} {
				header.Del(name)
			}
		}), "Signing", middleware.Before),
		stack.Finalize.Insert(edit("AskForStoredBytes", func(header http.Header) { header.Set("Accept-Encoding", "identity") }), "Signing", middleware.After),
	)
}

// skipPayloadHash spares an upload over plain HTTP the SHA-256 that HTTPS goes without. Its CRC is signed.
var skipPayloadHash = s3.WithAPIOptions(v4.SwapComputePayloadSHA256ForUnsignedPayloadMiddleware)
