package s3

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"net/http"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/geoberg/geoberg/internal/storage/bucket"
)

type s3Bucket struct {
	client    *s3.Client
	name      *string
	checksums bool
}

var meanings = map[string]bucket.Meaning{
	"NoSuchKey":     bucket.Missing,
	"InternalError": bucket.Passing, "ServiceUnavailable": bucket.Passing, "SlowDown": bucket.Passing, "RequestTimeout": bucket.Passing,
	"OperationAborted": bucket.Passing, "BadDigest": bucket.Passing, "IncompleteBody": bucket.Passing,
	"Throttling": bucket.Passing, "ThrottlingException": bucket.Passing, "RequestLimitExceeded": bucket.Passing,
	"ExpiredToken": bucket.Expired, "TokenRefreshRequired": bucket.Expired, "InvalidToken": bucket.Expired,
}

// translate leaves alone the errors that are not S3's reply, such as one from the service that gives credentials.
func translate(err error) error {
	operation, _ := errors.AsType[*smithy.OperationError](err)
	reply, replied := errors.AsType[*smithyhttp.ResponseError](err)
	refusal, refused := errors.AsType[smithy.APIError](err)
	if operation == nil || !replied {
		return err
	}
	if _, foreign := errors.AsType[*smithy.OperationError](operation.Err); foreign {
		return err
	}
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return unsent.Err
	} else if !refused {
		return err
	}
	failure := &bucket.Error{Status: reply.HTTPStatusCode(), Code: refusal.ErrorCode(), Message: refusal.ErrorMessage(), Meaning: meanings[refusal.ErrorCode()]}
	// The reply to a HEAD has no body, and so no code.
	switch isHead := operation.OperationName == "HeadObject"; {
	case isHead && failure.Status == http.StatusNotFound:
		failure.Meaning = bucket.Missing
	case isHead && failure.Status == http.StatusBadRequest:
		failure.Meaning = bucket.Expired
	case failure.Status == http.StatusMovedPermanently:
		failure.Message = "the bucket is in another region; set s3.region to " + reply.Response.Header.Get("X-Amz-Bucket-Region")
	}
	if failure.Meaning == bucket.Missing && failure.Status != http.StatusNotFound {
		failure.Meaning = 0
	}
	return failure
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (b *s3Bucket) Stat(ctx context.Context, key string) (bucket.Object, error) {
	reply, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: &key})
	if err != nil {
		return bucket.Object{}, translate(err)
	}
	return bucket.Object{Size: bucket.Value(reply.ContentLength), ModTime: bucket.Value(reply.LastModified), Version: bucket.Value(reply.ETag)}, nil
}

func (b *s3Bucket) Get(ctx context.Context, key string, offset, length int64) (*bucket.Download, error) {
	reply, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: b.name, Key: &key, Range: optional(bucket.Range(offset, length))})
	if err != nil {
		return nil, translate(err)
	}
	object := bucket.Object{Size: bucket.Value(reply.ContentLength), ModTime: bucket.Value(reply.LastModified), Version: bucket.Value(reply.ETag)}
	return &bucket.Download{Object: object, Body: reply.Body, ContentRange: bucket.Value(reply.ContentRange)}, nil
}

// checksum returns the CRC of an upload, if the store takes one, and the options that go with it.
func (b *s3Bucket) checksum(data []byte) (*string, []func(*s3.Options)) {
	if !b.checksums {
		return nil, nil
	}
	return new(base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)))), []func(*s3.Options){skipPayloadHash}
}

func (b *s3Bucket) Put(ctx context.Context, key string, data []byte) error {
	crc, options := b.checksum(data)
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{Bucket: b.name, Key: &key, Body: bytes.NewReader(data), ChecksumCRC32: crc}, options...)
	return translate(err)
}

func (b *s3Bucket) List(ctx context.Context, prefix, delimiter, token string) (page bucket.Page, err error) {
	reply, err := b.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{
		Bucket: b.name, Prefix: &prefix, Delimiter: optional(delimiter), ContinuationToken: optional(token),
		EncodingType: types.EncodingTypeUrl, // XML cannot hold every key.
	})
	if err != nil {
		return page, translate(err)
	}
	decode := func(key *string) string {
		if plain, err := url.QueryUnescape(bucket.Value(key)); err == nil && reply.EncodingType == types.EncodingTypeUrl {
			return plain
		}
		return bucket.Value(key)
	}
	for _, object := range reply.Contents {
		page.Objects = append(page.Objects, bucket.Object{Key: decode(object.Key), Size: bucket.Value(object.Size), ModTime: bucket.Value(object.LastModified)})
	}
	for _, folder := range reply.CommonPrefixes {
		page.Folders = append(page.Folders, decode(folder.Prefix))
	}
	if page.Next = bucket.Value(reply.NextContinuationToken); page.Next == "" && bucket.Value(reply.IsTruncated) {
		return page, errors.New("the server cut the listing short, and did not say where it goes on")
	}
	return page, nil
}

func (b *s3Bucket) Delete(ctx context.Context, keys []string) error {
	if len(keys) == 1 {
		_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: &keys[0]})
		return bucket.UnlessMissing(translate(err))
	}
	objects := make([]types.ObjectIdentifier, len(keys))
	for i := range keys {
		objects[i].Key = &keys[i]
	}
	reply, err := b.client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: b.name, Delete: &types.Delete{Objects: objects, Quiet: new(true)}})
	if err != nil {
		return translate(err)
	}
	// A key that is refused for good matters more than one that may go at the next try.
	for _, failure := range reply.Errors {
		code := bucket.Value(failure.Code)
		refusal := &bucket.Error{Status: http.StatusOK, Code: code, Message: bucket.Value(failure.Key) + ": " + bucket.Value(failure.Message), Meaning: meanings[code]}
		if code == "AccessDenied" {
			refusal.Status = http.StatusForbidden
		}
		if refusal.Meaning == bucket.Passing {
			err = refusal
		} else if refusal.Meaning != bucket.Missing {
			return refusal
		}
	}
	return err
}

func (b *s3Bucket) Begin(ctx context.Context, key string) (string, error) {
	request := &s3.CreateMultipartUploadInput{Bucket: b.name, Key: &key}
	if b.checksums {
		request.ChecksumAlgorithm = types.ChecksumAlgorithmCrc32
	}
	reply, err := b.client.CreateMultipartUpload(ctx, request)
	if err != nil {
		return "", translate(err)
	}
	return bucket.Value(reply.UploadId), nil
}

func (b *s3Bucket) PutPart(ctx context.Context, key, id string, part *bucket.Part, data []byte) error {
	number := new(int32(part.Number))
	crc, options := b.checksum(data)
	reply, err := b.client.UploadPart(ctx, &s3.UploadPartInput{Bucket: b.name, Key: &key, UploadId: &id, PartNumber: number, Body: bytes.NewReader(data), ChecksumCRC32: crc}, options...)
	if err == nil {
		part.Receipt = types.CompletedPart{PartNumber: number, ETag: reply.ETag, ChecksumCRC32: crc}
	}
	return translate(err)
}

func (b *s3Bucket) Complete(ctx context.Context, key, id string, parts []*bucket.Part) error {
	upload := &types.CompletedMultipartUpload{}
	for _, part := range parts {
		upload.Parts = append(upload.Parts, part.Receipt.(types.CompletedPart))
	}
	_, err := b.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{Bucket: b.name, Key: &key, UploadId: &id, MultipartUpload: upload})
	return translate(err)
}

func (b *s3Bucket) Abort(ctx context.Context, key, id string) error {
	_, err := b.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: b.name, Key: &key, UploadId: &id})
	return translate(err)
}
