package catalog

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/catalog/rest"
)

type identifier struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

func identifierOf(name string) identifier {
	namespace, short := SplitName(name)
	return identifier{strings.Split(namespace, "."), short}
}

func tablePath(name string) rest.Path {
	namespace, short := SplitName(name)
	return rest.Path{Namespace: namespace, Tail: "/tables/" + rest.Escape(short)}
}

// addName sends a request that gives a table its name, after making the namespaces that the name needs.
func (c *restCatalog) addName(ctx context.Context, op, name string, path rest.Path, request, reply any) error {
	return c.change(ctx, op, name, func(ctx context.Context) error {
		namespace, _ := SplitName(name)
		if err := c.addNamespace(ctx, namespace); err != nil {
			return Refused(err)
		}
		return meaning(c.client.Do(ctx, http.MethodPost, path, request, reply), ErrNoTable, ErrTableExists)
	})
}

// addNamespace asks first, so that only a new namespace needs the right to create one.
func (c *restCatalog) addNamespace(ctx context.Context, namespace string) error {
	err := c.client.Do(ctx, http.MethodGet, rest.Path{Namespace: namespace}, nil, nil)
	if statusOf(err) == http.StatusForbidden {
		return nil // The right to create tables may come without the right to look.
	} else if statusOf(err) != http.StatusNotFound {
		return err
	}
	if strings.Contains(namespace, ".") {
		parent, _ := SplitName(namespace)
		if err := c.addNamespace(ctx, parent); err != nil {
			return err
		}
	}
	request := map[string]any{"namespace": strings.Split(namespace, "."), "properties": struct{}{}}
	if err = c.client.Do(ctx, http.MethodPost, rest.Path{Tail: "/namespaces"}, request, nil); statusOf(err) == http.StatusConflict {
		return nil
	}
	return err
}

func (c *restCatalog) Register(ctx context.Context, name, metadataLocation string) error {
	namespace, short := SplitName(name)
	request := map[string]string{"name": short, "metadata-location": metadataLocation}
	err := c.addName(ctx, "catalog-register", name, rest.Path{Namespace: namespace, Tail: "/register"}, request, nil)
	if errors.Is(err, ErrNoTable) {
		return errors.New("the catalog cannot register tables, or does not find " + metadataLocation)
	}
	return err
}

func (c *restCatalog) Rename(ctx context.Context, from, to string) error {
	request := map[string]identifier{"source": identifierOf(from), "destination": identifierOf(to)}
	err := c.addName(ctx, "catalog-rename", to, rest.Path{Tail: "/tables/rename"}, request, nil)
	if !errors.Is(err, ErrNoTable) {
		return err
	}
	if _, err := c.fetch(ctx, from); err != nil {
		return err
	}
	return errors.New("the catalog cannot rename tables")
}

func (c *restCatalog) Drop(ctx context.Context, name string) error {
	path := tablePath(name)
	path.Tail += "?purgeRequested=false"
	return c.change(ctx, "catalog-drop", name, func(ctx context.Context) error {
		return meaning(c.client.Do(ctx, http.MethodDelete, path, nil, nil), ErrNoTable, nil)
	})
}

func (c *restCatalog) List(ctx context.Context) (found Listing, err error) {
	namespaces, err := c.listNames(ctx, rest.Path{Tail: "/namespaces"})
	for i := 0; err == nil && i < len(namespaces); i++ {
		namespace := namespaces[i]
		tables, listErr := c.listNames(ctx, rest.Path{Namespace: namespace, Tail: "/tables"})
		if err = found.add(namespace, tables, listErr); err != nil {
			break
		}
		children, listErr := c.listNames(ctx, rest.Path{Tail: "/namespaces", Parent: namespace})
		// A server without nested namespaces refuses the parent, or ignores it and repeats the top level.
		if !slices.Contains([]int{http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented}, statusOf(listErr)) {
			err = found.add(namespace, nil, listErr)
		}
		namespaces = append(namespaces, slices.DeleteFunc(children, func(child string) bool { return !strings.HasPrefix(child, namespace+".") })...)
	}
	return found, err
}

// listNames returns the namespaces, or the tables' short names, on all pages of a listing.
func (c *restCatalog) listNames(ctx context.Context, path rest.Path) (names []string, err error) {
	for seen := map[string]bool{}; !seen[path.PageToken]; {
		seen[path.PageToken] = true
		var page struct {
			Namespaces  [][]string   `json:"namespaces"`
			Identifiers []identifier `json:"identifiers"`
			Next        string       `json:"next-page-token"`
		}
		err := c.read(ctx, "catalog-list", path.Namespace, func(ctx context.Context) error { return c.client.Do(ctx, http.MethodGet, path, nil, &page) })
		if err != nil {
			return nil, err
		}
		for _, namespace := range page.Namespaces {
			names = append(names, strings.Join(namespace, "."))
		}
		for _, table := range page.Identifiers {
			names = append(names, table.Name)
		}
		if path.PageToken = page.Next; page.Next == "" {
			return names, nil
		}
	}
	return nil, errors.New("the catalog's listing goes round in circles")
}
