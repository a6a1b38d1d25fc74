package azure

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/geoberg/geoberg/internal/storage/bucket"
	"github.com/geoberg/geoberg/internal/transport"
)

type azureBucket struct{ client *container.Client }

func translate(err error) error {
	if login, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && login.RawResponse != nil && transport.IsBusy(login.RawResponse.StatusCode) {
		return &bucket.Error{Status: login.RawResponse.StatusCode, Code: "to the request for a token", Meaning: bucket.Passing}
	}
	reply, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return err
	}
	failure := &bucket.Error{Status: reply.StatusCode, Code: reply.ErrorCode}
	if reply.StatusCode == http.StatusNotFound && bloberror.HasCode(err, bloberror.BlobNotFound) {
		failure.Meaning = bucket.Missing
	}
	return failure
}

// isFolder knows the empty blob that stands for a folder in Data Lake Storage and for Hadoop.
func isFolder(metadata map[string]*string) bool {
	for name, value := range metadata {
		if strings.EqualFold(name, "hdi_isfolder") {
			return strings.EqualFold(bucket.Value(value), "true")
		}
	}
	return false
}

func (b *azureBucket) Stat(ctx context.Context, key string) (bucket.Object, error) {
	return underEitherName(key, func(name string) (bucket.Object, error) {
		reply, err := b.client.NewBlobClient(name).GetProperties(ctx, nil)
		if err == nil && isFolder(reply.Metadata) {
			err = &bucket.Error{Status: http.StatusOK, Code: "OK", Message: "it is a folder", Meaning: bucket.Missing}
		}
		return bucket.Object{Size: bucket.Value(reply.ContentLength), ModTime: bucket.Value(reply.LastModified), Version: string(bucket.Value(reply.ETag))}, translate(err)
	})
}

func (b *azureBucket) Get(ctx context.Context, key string, offset, length int64) (*bucket.Download, error) {
	return underEitherName(key, func(name string) (*bucket.Download, error) {
		reply, err := b.client.NewBlobClient(name).DownloadStream(ctx, &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset, Count: length}})
		if err != nil {
			return nil, translate(err)
		}
		object := bucket.Object{Size: bucket.Value(reply.ContentLength), ModTime: bucket.Value(reply.LastModified), Version: string(bucket.Value(reply.ETag))}
		return &bucket.Download{Object: object, Body: reply.Body, ContentRange: bucket.Value(reply.ContentRange)}, nil
	})
}

func body(data []byte) io.ReadSeekCloser { return streaming.NopCloser(bytes.NewReader(data)) }

func (b *azureBucket) Put(ctx context.Context, key string, data []byte) error {
	_, err := b.client.NewBlockBlobClient(key).Upload(ctx, body(data), nil)
	return translate(err)
}

func (b *azureBucket) List(ctx context.Context, prefix, delimiter, token string) (page bucket.Page, err error) {
	var marker *string
	if token != "" {
		marker = &token
	}
	var blobs []*container.BlobItem
	include := container.ListBlobsInclude{Metadata: true}
	if delimiter == "" {
		reply, err := b.client.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: &prefix, Marker: marker, Include: include}).NextPage(ctx)
		if err != nil {
			return page, translate(err)
		}
		blobs, page.Next = bucket.Value(reply.Segment).BlobItems, bucket.Value(reply.NextMarker)
	} else {
		reply, err := b.client.NewListBlobsHierarchyPager(delimiter, &container.ListBlobsHierarchyOptions{Prefix: &prefix, Marker: marker, Include: include}).NextPage(ctx)
		if err != nil {
			return page, translate(err)
		}
		blobs, page.Next = bucket.Value(reply.Segment).BlobItems, bucket.Value(reply.NextMarker)
		for _, folder := range bucket.Value(reply.Segment).BlobPrefixes {
			page.Folders = append(page.Folders, bucket.Value(folder.Name))
		}
	}
	for _, item := range blobs {
		if about := bucket.Value(item.Properties); !isFolder(item.Metadata) {
			key := keyOf(bucket.Value(item.Name))
			if !strings.HasPrefix(key, prefix) {
				key = bucket.Value(item.Name)
			}
			page.Objects = append(page.Objects, bucket.Object{Key: key, Size: bucket.Value(about.ContentLength), ModTime: bucket.Value(about.LastModified)})
		}
	}
	return page, nil
}

func (b *azureBucket) Delete(ctx context.Context, keys []string) error {
	for _, name := range slices.Compact([]string{keys[0], escaped(keys[0])}) {
		_, err := b.client.NewBlobClient(name).Delete(ctx, nil)
		if err := bucket.UnlessMissing(translate(err)); err != nil {
			return err
		}
	}
	return nil
}

// Begin needs no request. The id keeps the blocks of two uploads apart.
func (*azureBucket) Begin(context.Context, string) (string, error) { return rand.Text(), nil }

func blockID(id string, part *bucket.Part) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s%07d", id, part.Number))
}

func (b *azureBucket) PutPart(ctx context.Context, key, id string, part *bucket.Part, data []byte) error {
	_, err := b.client.NewBlockBlobClient(key).StageBlock(ctx, blockID(id, part), body(data), nil)
	return translate(err)
}

func (b *azureBucket) Complete(ctx context.Context, key, id string, parts []*bucket.Part) error {
	var blocks []string
	for _, part := range parts {
		blocks = append(blocks, blockID(id, part))
	}
	_, err := b.client.NewBlockBlobClient(key).CommitBlockList(ctx, blocks, nil)
	return translate(err)
}

// Abort has no request: Azure drops blocks that were not committed within a week.
func (*azureBucket) Abort(context.Context, string, string) error { return nil }
