// Package azure reaches Azure's Blob Storage and Data Lake Storage, both through the Blob API.
package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/geoberg/geoberg/internal/storage/bucket"
	"github.com/geoberg/geoberg/internal/transport"
)

func init() {
	for _, scheme := range []string{"abfs", "abfss", "wasb", "wasbs"} {
		bucket.Kinds[scheme] = bucket.Kind{Open: open, DeleteBatch: 1}
	}
}

func open(_ context.Context, name string, props map[string]string, timeout time.Duration) (bucket.Bucket, error) {
	containerName, host, _ := strings.Cut(name, "@")
	account, _, _ := strings.Cut(host, ".")
	if containerName == "" || account == "" {
		return nil, errors.New("an Azure location starts as abfss://CONTAINER@ACCOUNT.dfs.core.windows.net")
	}
	address, err := containerURL(containerName, account, host, props)
	if err != nil {
		return nil, err
	}
	pool := transport.Pool()
	pool.DisableCompression = true // Sizes and ranges are of the stored bytes.
	options := &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: bucket.NewClient(transport.Guard(pool, timeout)), Retry: policy.RetryOptions{MaxRetries: -1},
	}}

	b := &azureBucket{}
	owner, key := props["adls.auth.shared-key.account.name"], props["adls.auth.shared-key.account.key"]
	signature := cmp.Or(props["adls.sas-token."+host], props["adls.sas-token."+account])
	connection := cmp.Or(props["adls.connection-string."+account], props["adls.connection-string."+host])
	switch {
	case owner != "":
		var shared *container.SharedKeyCredential
		if shared, err = container.NewSharedKeyCredential(owner, key); err != nil || key == "" {
			return nil, errors.New("set adls.auth.shared-key.account.key to the account's key, in Base64")
		}
		b.client, err = container.NewClientWithSharedKeyCredential(address, shared, options)
	case signature != "":
		b.client, err = container.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(signature, "?"), options)
	case connection != "":
		if b.client, err = container.NewClientFromConnectionString(connection, containerName, options); err != nil {
			return nil, fmt.Errorf("adls.connection-string.%s: %w", account, err)
		}
	default:
		var tokens azcore.TokenCredential
		if tokens, err = identity(props); err == nil {
			b.client, err = container.NewClient(address, timedTokens{tokens, timeout}, options)
		}
	}
	return b, err
}

// containerURL takes adls.endpoint as the domain below the account, or as the account's whole URL.
func containerURL(containerName, account, host string, props map[string]string) (string, error) {
	endpoint := props["adls.endpoint"]
	if strings.Contains(endpoint, "://") {
		return url.JoinPath(endpoint, containerName)
	}
	// A location alone must not send credentials to a host outside Azure.
	domain := "blob.core.windows.net"
	for _, cloud := range []string{".core.usgovcloudapi.net", ".core.chinacloudapi.cn"} {
		if strings.HasSuffix(host, cloud) {
			domain = "blob" + cloud
		}
	}
	if strings.Trim(account, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return "", fmt.Errorf("%q is not the name of an Azure storage account, which has only small letters and digits", account)
	}
	return url.JoinPath(cmp.Or(props["adls.protocol"], "https")+"://"+account+"."+cmp.Or(endpoint, domain), containerName)
}

func identity(props map[string]string) (azcore.TokenCredential, error) {
	if props["adls.auth.managed-identity.enabled"] != "true" {
		return azidentity.NewDefaultAzureCredential(nil)
	}
	options := &azidentity.ManagedIdentityCredentialOptions{}
	if id := props["adls.client-id"]; id != "" {
		options.ID = azidentity.ClientID(id)
	}
	return azidentity.NewManagedIdentityCredential(options)
}

// timedTokens gives a deadline to whichever way the identity gets its token.
type timedTokens struct {
	tokens  azcore.TokenCredential
	timeout time.Duration
}

func (t timedTokens) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	return t.tokens.GetToken(ctx, options)
}
