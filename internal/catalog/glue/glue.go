// Package glue keeps the pointers of tables in AWS Glue. Importing it adds the catalog type glue.
package glue

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"github.com/aws/smithy-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/transport"
)

func init() { catalog.Metastores["glue"] = open }

type metastore struct {
	client *glue.Client
	// id is nil for the caller's own account.
	id          *string
	skipArchive bool
}

func open(config catalog.Config) (catalog.Metastore, error) {
	props := config.Properties
	timeout, err := transport.Duration(props, transport.TimeoutProperty, transport.DefaultTimeout)
	if err != nil {
		return nil, err
	}
	settings, err := catalog.AWSConfig(context.Background(), props, "glue.", "glue.region")
	if err != nil {
		return nil, err
	}
	pool := transport.Pool()
	if own, ok := settings.HTTPClient.(*awshttp.BuildableClient); ok {
		pool.TLSClientConfig = own.GetTransport().TLSClientConfig // It holds AWS_CA_BUNDLE.
	}
	client := glue.NewFromConfig(settings, func(o *glue.Options) {
		// The SDK's own retries would hide that an earlier attempt may have landed.
		o.HTTPClient, o.Retryer, o.RetryMaxAttempts = &http.Client{Transport: transport.Guard(pool, timeout)}, aws.NopRetryer{}, 0
		if endpoint := props["glue.endpoint"]; endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
	})
	return &metastore{client, optional(props["glue.id"]), !strings.EqualFold(props["glue.skip-archive"], "false")}, nil
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// meaning goes by Glue's error code, as nearly all of its errors have the status 400.
func meaning(err error) error {
	err = plainly(err)
	failure, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return err
	}
	switch failure.ErrorCode() {
	case "EntityNotFoundException":
		return catalog.ErrNoTable
	case "AlreadyExistsException":
		return catalog.ErrTableExists
	case "ConcurrentModificationException":
		return catalog.ErrStale
	case "AccessDeniedException":
		return fmt.Errorf("%w: %w", fs.ErrPermission, err)
	case "ThrottlingException", "ResourceNotReadyException":
		return catalog.Refused(catalog.Passing(err))
	case "OperationTimeoutException", "InternalServiceException", "FederationSourceRetryableException":
		return catalog.Passing(err)
	}
	return err
}

func (m *metastore) Database(ctx context.Context, database string) (folder string, exists bool, err error) {
	reply, err := m.client.GetDatabase(ctx, &glue.GetDatabaseInput{CatalogId: m.id, Name: &database})
	if err = meaning(err); errors.Is(err, catalog.ErrNoTable) {
		return "", false, nil
	} else if err != nil || reply.Database == nil {
		return "", false, err
	}
	return aws.ToString(reply.Database.LocationUri), true, nil
}

func (m *metastore) AddDatabase(ctx context.Context, database string) error {
	_, err := m.client.CreateDatabase(ctx, &glue.CreateDatabaseInput{CatalogId: m.id, DatabaseInput: &types.DatabaseInput{Name: &database}})
	if err = meaning(err); errors.Is(err, catalog.ErrTableExists) {
		return nil
	}
	return err
}

func (m *metastore) Databases(ctx context.Context) (names []string, err error) {
	for pages := glue.NewGetDatabasesPaginator(m.client, &glue.GetDatabasesInput{CatalogId: m.id}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, meaning(err)
		}
		for _, database := range page.DatabaseList {
			names = append(names, aws.ToString(database.Name))
		}
	}
	return names, nil
}

func (m *metastore) Tables(ctx context.Context, database string) (names []string, err error) {
	for pages := glue.NewGetTablesPaginator(m.client, &glue.GetTablesInput{CatalogId: m.id, DatabaseName: &database}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, meaning(err)
		}
		for _, entry := range page.TableList {
			if catalog.IsIceberg(entry.Parameters) {
				names = append(names, aws.ToString(entry.Name))
			}
		}
	}
	return names, nil
}
