package storage

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage/bucket"
)

// pages lists the locations with a prefix, without the empty objects that some tools leave to mark a folder.
func (s *objectStore) pages(ctx context.Context, prefix, delimiter string) iter.Seq2[bucket.Page, error] {
	return func(yield func(bucket.Page, error) bool) {
		for token := ""; ; {
			var page bucket.Page
			err := s.request(ctx, "list", prefix, func(b bucket.Bucket, key string) (err error) {
				page, err = b.List(ctx, key, delimiter, token)
				return err
			})
			page.Objects = slices.DeleteFunc(page.Objects, func(object bucket.Object) bool {
				return strings.HasSuffix(object.Key, "/") || object.Size == 0 && strings.HasSuffix(object.Key, "_$folder$")
			})
			if token = page.Next; !yield(page, err) || err != nil || token == "" {
				return
			}
		}
	}
}

func (s *objectStore) List(ctx context.Context, prefix string, except ...string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) { s.listFolder(ctx, pathname.Join(prefix, ""), except, yield) }
}

// listFolder goes down level by level as far as an excepted folder, and lists all else at any depth.
func (s *objectStore) listFolder(ctx context.Context, folder string, except []string, yield func(Object, error) bool) (more bool) {
	bucketURL, _ := splitObject(folder)
	delimiter := ""
	if slices.ContainsFunc(except, func(other string) bool { return strings.HasPrefix(other, folder) }) {
		delimiter = "/"
	}
	for page, err := range s.pages(ctx, folder, delimiter) {
		if err != nil {
			yield(Object{}, err)
			return false
		}
		for _, object := range page.Objects {
			// A server that ignores the delimiter gives the excepted files too.
			path := bucketURL + "/" + object.Key
			excepted := slices.ContainsFunc(except, func(other string) bool { return strings.HasPrefix(path, other+"/") })
			if !excepted && !yield(Object{Path: path, Size: object.Size, ModTime: object.ModTime}, nil) {
				return false
			}
		}
		for _, key := range page.Folders {
			inner := bucketURL + "/" + key
			if !slices.Contains(except, strings.TrimSuffix(inner, "/")) && !s.listFolder(ctx, inner, except, yield) {
				return false
			}
		}
	}
	return true
}

func (s *objectStore) Names(ctx context.Context, folder, prefix string) (names []string, err error) {
	folder = pathname.Join(folder, "")
	_, parent := splitObject(folder)
	for page, err := range s.pages(ctx, folder+prefix, "/") {
		if err != nil {
			return nil, err
		}
		for _, object := range page.Objects {
			names = append(names, strings.TrimPrefix(object.Key, parent))
		}
		for _, key := range page.Folders {
			names = append(names, strings.TrimPrefix(key, parent))
		}
	}
	return names, nil
}
